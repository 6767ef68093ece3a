import type { ComponentProps, ReactNode } from 'react'

/** A small button that fills in a field. */
export function Chip(props: Omit<ComponentProps<'button'>, 'className'>): ReactNode {
  return (
    <button
      type="button"
      {...props}
      className="inline-flex min-h-6 items-center gap-1 rounded-md border border-edge bg-surface px-2 text-xs wrap-anywhere hover:bg-hover aria-pressed:border-accent aria-pressed:text-accent"
    />
  )
}
