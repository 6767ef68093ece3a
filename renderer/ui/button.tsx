import type { LucideIcon } from 'lucide-react'
import { Tooltip } from 'radix-ui'
import type { ComponentProps, ReactNode } from 'react'
import { cx } from './cx.ts'

const VARIANTS = {
  primary: 'bg-solid text-on-solid shadow-xs not-aria-disabled:hover:brightness-95',
  secondary: 'border border-edge bg-surface shadow-xs not-aria-disabled:hover:bg-hover',
  ghost: 'text-muted not-aria-disabled:hover:bg-hover not-aria-disabled:hover:text-ink',
  danger: 'bg-bad-solid text-on-solid shadow-xs not-aria-disabled:hover:brightness-95',
}

interface ButtonProps extends Omit<ComponentProps<'button'>, 'disabled'> {
  variant?: keyof typeof VARIANTS
  icon?: LucideIcon
  /** The only way to disable a button. It stays focusable, so the reason reaches the keyboard too. */
  disabledReason?: string | false
}

export function Button(props: ButtonProps): ReactNode {
  const { variant = 'secondary', icon: Icon, disabledReason, className, children, onClick, ...rest } = props
  const tip = disabledReason || (children ? undefined : rest['aria-label'])
  return (
    <Tooltip.Root disableHoverableContent>
      <Tooltip.Trigger
        type="button"
        {...rest}
        aria-disabled={disabledReason ? true : undefined}
        aria-description={disabledReason || undefined}
        onClick={disabledReason ? (event) => event.preventDefault() : onClick}
        // A tooltip that opened on every focus would swallow the Escape meant for a dialog.
        onFocus={disabledReason ? undefined : (event) => event.preventDefault()}
        className={cx(
          'inline-flex h-8 shrink-0 items-center justify-center gap-1.5 rounded-md font-medium whitespace-nowrap',
          'aria-disabled:cursor-not-allowed aria-disabled:opacity-50',
          children ? 'px-3' : 'w-8',
          VARIANTS[variant],
          className,
        )}
      >
        {Icon && <Icon size={14} />}
        {children}
      </Tooltip.Trigger>
      {tip && (
        <Tooltip.Content
          sideOffset={6}
          collisionPadding={8}
          className="z-50 max-w-64 rounded-md bg-ink px-2 py-1 text-xs font-normal whitespace-normal text-surface"
        >
          {tip}
        </Tooltip.Content>
      )}
    </Tooltip.Root>
  )
}
