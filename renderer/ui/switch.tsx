import { Switch as Radix } from 'radix-ui'
import type { ReactNode } from 'react'

interface SwitchProps {
  checked: boolean
  onChange: (checked: boolean) => void
  children: ReactNode
}

export function Switch({ checked, onChange, children }: SwitchProps): ReactNode {
  return (
    <label className="flex h-8 shrink-0 items-center gap-2.5 font-medium">
      <Radix.Root
        checked={checked}
        onCheckedChange={onChange}
        className="h-5 w-9 rounded-full bg-muted/70 p-0.5 aria-checked:bg-solid"
      >
        <Radix.Thumb className="block size-4 rounded-full bg-on-solid shadow-xs data-[state=checked]:translate-x-4 motion-safe:transition-transform" />
      </Radix.Root>
      {children}
    </label>
  )
}
