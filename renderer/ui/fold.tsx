import { ChevronRight } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { cx } from './cx.ts'

interface FoldProps {
  summary: ReactNode
  /** For the line that is always shown. */
  className?: string
  /** For a parent that opens it itself, as to show an error. */
  state?: [open: boolean, setOpen: (open: boolean) => void]
  children: ReactNode
}

/** Its children are drawn, and so read from the core, only while it is open. */
export function Fold({ summary, className, state, children }: FoldProps): ReactNode {
  const own = useState(false)
  const [open, setOpen] = state ?? own
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className={cx('flex cursor-default items-center gap-1.5 rounded py-0.5', className)}>
        <ChevronRight size={14} className={cx('text-muted', open && 'rotate-90')} />
        {summary}
      </summary>
      {open && children}
    </details>
  )
}
