import { ChevronDown } from 'lucide-react'
import { Popover } from 'radix-ui'
import { type ComponentProps, type KeyboardEvent, type ReactNode, useId, useState } from 'react'
import { Input } from './controls.tsx'

interface ComboboxProps extends ComponentProps<'input'> {
  listLabel: string
  options: string[]
  /** Under the options: progress, a count, or why there are none. */
  status: ReactNode
  onOpen?: () => void
  onPick: (option: string) => void
}

const prevent = (event: { preventDefault: () => void }): void => event.preventDefault()
const reveal = (option: HTMLElement | null): void => option?.scrollIntoView({ block: 'nearest' })

/** A text field with a list under it. The focus stays in the field, and any text is allowed. */
export function Combobox({ listLabel, options, status, onOpen, onPick, ...input }: ComboboxProps): ReactNode {
  const listId = useId()
  const [open, setOpen] = useState(false)
  const [active, setActive] = useState<string>()
  const listed = open && options.length > 0
  const position = listed && active !== undefined ? options.indexOf(active) : -1

  function show(): void {
    if (!open) onOpen?.()
    setOpen(true)
    setActive(undefined)
  }

  function pick(option: string): void {
    onPick(option)
    setOpen(false)
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return
    if (event.key === 'ArrowDown' || event.key === 'ArrowUp') {
      event.preventDefault()
      if (!open) show()
      else
        setActive(options.at(event.key === 'ArrowDown' ? (position + 1) % options.length : Math.max(position, 0) - 1))
    } else if (event.key === 'Enter' && active !== undefined && position >= 0) {
      event.preventDefault()
      pick(active)
    } else if (event.key === 'Enter' || event.key === 'Tab') setOpen(false)
  }

  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Anchor className="relative">
        <Input
          {...input}
          role="combobox"
          aria-autocomplete="list"
          aria-expanded={listed}
          aria-controls={listed ? listId : undefined}
          aria-activedescendant={position < 0 ? undefined : `${listId}-${position}`}
          className="pr-8"
          onClick={show}
          onKeyDown={onKeyDown}
          onChange={(event) => {
            show()
            input.onChange?.(event)
          }}
          onBlur={(event) => {
            setOpen(false)
            input.onBlur?.(event)
          }}
        />
        <ChevronDown size={14} className="pointer-events-none absolute top-2.25 right-2.5 text-muted" />
      </Popover.Anchor>
      <Popover.Content
        role="presentation"
        align="start"
        sideOffset={4}
        collisionPadding={8}
        onOpenAutoFocus={prevent}
        onCloseAutoFocus={prevent}
        onInteractOutside={prevent}
        onMouseDown={prevent}
        className="z-40 w-80 overflow-hidden rounded-lg border border-edge bg-surface shadow-lg"
      >
        {listed && (
          <div
            id={listId}
            role="listbox"
            aria-label={listLabel}
            tabIndex={-1}
            className="max-h-52 overflow-y-auto border-b p-1"
          >
            {options.map((option, index) => (
              <div
                key={option}
                id={`${listId}-${index}`}
                ref={index === position ? reveal : undefined}
                role="option"
                aria-selected={index === position}
                onClick={() => pick(option)}
                className="cursor-default rounded-md px-2 py-1 wrap-anywhere hover:bg-hover aria-selected:bg-solid aria-selected:text-on-solid"
              >
                {option}
              </div>
            ))}
          </div>
        )}
        <div role="status" className="px-3 py-2 text-xs text-muted">
          {status}
        </div>
      </Popover.Content>
    </Popover.Root>
  )
}
