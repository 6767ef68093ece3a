import { Ellipsis, type LucideIcon } from 'lucide-react'
import { DropdownMenu } from 'radix-ui'
import { type ReactNode, useRef } from 'react'
import { Button } from './button.tsx'
import { cx } from './cx.ts'
import { returnFocus } from './focus.ts'

export interface Command {
  label: string
  icon: LucideIcon
  run: () => void
  disabledReason?: string | false
  danger?: boolean
}

export function Menu({ label, commands }: { label: string; commands: Command[] }): ReactNode {
  const trigger = useRef<HTMLButtonElement>(null)
  function choose(run: Command['run']): void {
    // A dialog returns the focus to where it found it, and by then the menu is gone.
    trigger.current?.focus()
    run()
  }
  return (
    // A modal menu injects a style element, which the content security policy forbids.
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger ref={trigger} asChild>
        <Button variant="ghost" icon={Ellipsis} aria-label={label} />
      </DropdownMenu.Trigger>
      <DropdownMenu.Content
        align="end"
        onCloseAutoFocus={(event) => returnFocus(event, [trigger.current])}
        sideOffset={4}
        collisionPadding={8}
        className="z-40 w-56 rounded-lg border border-edge bg-surface p-1 text-left whitespace-normal shadow-lg outline-none"
      >
        {commands.map(({ label, icon: Icon, run, disabledReason, danger }) => (
          <DropdownMenu.Item
            key={label}
            // Not `disabled`, which the arrow keys would skip along with its reason.
            aria-disabled={Boolean(disabledReason)}
            onSelect={disabledReason ? (event) => event.preventDefault() : () => choose(run)}
            className={cx(
              'flex cursor-default gap-2 rounded-md px-2 py-1.5 outline-none data-highlighted:bg-hover',
              disabledReason ? 'text-muted' : danger && 'text-bad',
            )}
          >
            <Icon size={14} className="mt-0.75" />
            <span>
              {label}
              {disabledReason && <span className="block text-xs">{disabledReason}</span>}
            </span>
          </DropdownMenu.Item>
        ))}
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  )
}
