import { ChevronDown, Search } from 'lucide-react'
import type { ComponentProps, ReactNode } from 'react'
import { cx } from './cx.ts'

const CONTROL =
  'block w-full rounded-md border border-edge bg-surface px-2.5 text-ink placeholder:text-muted/75 ' +
  'focus-visible:-outline-offset-1 aria-invalid:border-bad aria-invalid:outline-bad'

export function Input({ className, ...props }: ComponentProps<'input'>): ReactNode {
  return <input autoComplete="off" spellCheck={false} {...props} className={cx(CONTROL, 'h-8', className)} />
}

export function SearchInput({ className, ...props }: ComponentProps<'input'>): ReactNode {
  return (
    <div className={cx('relative', className)}>
      <Search size={14} className="pointer-events-none absolute top-2.25 left-2.5 text-muted" />
      <Input type="search" {...props} className="pl-8" />
    </div>
  )
}

export function Textarea({ className, ...props }: ComponentProps<'textarea'>): ReactNode {
  return <textarea spellCheck={false} {...props} className={cx(CONTROL, 'py-1.5', className)} />
}

const QUIET_SELECT =
  'block rounded-md bg-transparent pl-2.5 text-xs text-muted -outline-offset-2 *:bg-surface hover:text-ink'

/** A `quiet` one has no frame, for a list that has one in every row. */
export function Select({ quiet, className, ...props }: ComponentProps<'select'> & { quiet?: boolean }): ReactNode {
  return (
    <div className={cx('relative', className)}>
      <select {...props} className={cx(quiet ? QUIET_SELECT : CONTROL, 'h-8 appearance-none truncate pr-8')} />
      <ChevronDown size={14} className="pointer-events-none absolute top-2.25 right-2.5 text-muted" />
    </div>
  )
}

export function Checkbox({ children, ...props }: ComponentProps<'input'>): ReactNode {
  return (
    <label className="flex min-h-6 w-fit items-center gap-2">
      <input type="checkbox" {...props} className="size-3.5" />
      {children}
    </label>
  )
}
