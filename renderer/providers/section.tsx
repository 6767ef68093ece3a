import type { ReactNode } from 'react'

interface SectionProps {
  title: string
  summary?: string
  actions?: ReactNode
  children: ReactNode
}

export function Section({ title, summary, actions, children }: SectionProps): ReactNode {
  return (
    <div className="space-y-2">
      <div className="flex items-center gap-2">
        <h3 className="shrink-0 font-medium">{title}</h3>
        <p className="min-w-0 flex-1 truncate text-muted tabular-nums">{summary}</p>
        {actions}
      </div>
      {children}
    </div>
  )
}
