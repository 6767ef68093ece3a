import { ChevronRight } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { cx } from './cx.ts'

interface FoldProps {
  summary: ReactNode
  /** For the line that is always shown. */
  className?: string
  children: ReactNode
}

/** Its children are drawn, and so read from the core, only while it is open. */
export function Fold({ summary, className, children }: FoldProps): ReactNode {
  const [open, setOpen] = useState(false)
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className={cx('flex cursor-default items-center gap-1.5 rounded py-0.5', className)}>
        <ChevronRight size={14} className={cx('text-muted', open && 'rotate-90')} />
        {summary}
      </summary>
      {open && children}
    </details>
  )
}
