import type { ReactNode } from 'react'
import { cx } from '#renderer/ui/cx.ts'

interface CardProps {
  title: string
  aside?: ReactNode
  className?: string
  children: ReactNode
}

export function Card({ title, aside, className, children }: CardProps): ReactNode {
  return (
    <div className={cx('min-w-0 rounded-lg border px-3 py-2', className)}>
      <div className="mb-1 flex items-center justify-between gap-2">
        <h2 className="truncate font-medium">{title}</h2>
        {aside}
      </div>
      {children}
    </div>
  )
}
