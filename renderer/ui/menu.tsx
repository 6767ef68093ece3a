import { Ellipsis, type LucideIcon } from 'lucide-react'
import { DropdownMenu } from 'radix-ui'
import { type ComponentProps, type ReactNode, type RefObject, useRef, useState } from 'react'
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

interface MenuParts {
  root: ComponentProps<typeof DropdownMenu.Root>
  trigger: ComponentProps<typeof DropdownMenu.Trigger> & { ref: RefObject<HTMLButtonElement | null> }
  content: ComponentProps<typeof DropdownMenu.Content>
}

/** The props that make Radix's parts behave as every menu here does. */
export function useMenuParts(): MenuParts {
  const [open, setOpen] = useState(false)
  const ref = useRef<HTMLButtonElement>(null)
  return {
    // A modal menu injects a style element, which the content security policy forbids.
    root: { modal: false, open, onOpenChange: setOpen },
    // Radix would toggle on pointerdown, which does not say whether it is the second half of a double click.
    trigger: { ref, onPointerDown: (event) => event.preventDefault(), onClick: () => setOpen(!open) },
    content: { sideOffset: 4, collisionPadding: 8, onCloseAutoFocus: (event) => returnFocus(event, [ref.current]) },
  }
}

export function Menu({ label, commands }: { label: string; commands: Command[] }): ReactNode {
  const { root, trigger, content } = useMenuParts()
  function choose(run: Command['run']): void {
    // A dialog returns the focus to where it found it, and by then the menu is gone.
    trigger.ref.current?.focus()
    run()
  }
  return (
    <DropdownMenu.Root {...root}>
      <DropdownMenu.Trigger {...trigger} asChild>
        <Button variant="ghost" icon={Ellipsis} aria-label={label} />
      </DropdownMenu.Trigger>
      <DropdownMenu.Content
        {...content}
        align="end"
        className="z-40 w-64 rounded-lg border border-edge bg-surface p-1 text-left whitespace-normal shadow-lg outline-none"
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
