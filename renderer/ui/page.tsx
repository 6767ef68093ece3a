import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'

interface PageProps {
  title: string
  summary?: string
  actions?: ReactNode
  children: ReactNode
}

export function Page({ title, summary, actions, children }: PageProps): ReactNode {
  return (
    <>
      <header className="flex h-13 shrink-0 items-center gap-3 border-b pr-3 pl-5">
        <h1 className="text-[14px] font-semibold">{title}</h1>
        <p className="flex-1 text-muted tabular-nums">{summary}</p>
        <div className="flex gap-2">{actions}</div>
      </header>
      {children}
    </>
  )
}

interface EmptyStateProps {
  icon: LucideIcon
  title: string
  text: string
  /** The next step. */
  children: ReactNode
}

export function EmptyState({ icon: Icon, title, text, children }: EmptyStateProps): ReactNode {
  return (
    <div className="m-auto flex max-w-md flex-col items-center px-6 py-10 text-center">
      <span className="grid size-11 place-items-center rounded-xl border bg-canvas text-muted">
        <Icon size={20} />
      </span>
      <h2 className="mt-4 text-[15px] font-semibold">{title}</h2>
      <p className="mt-1 text-balance text-muted">{text}</p>
      <div className="mt-5 flex gap-2">{children}</div>
    </div>
  )
}

/** A label and its value, inside a `dl`. */
export function Fact({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex gap-4 py-1.5">
      <dt className="w-36 shrink-0 text-muted">{label}</dt>
      <dd className="min-w-0 flex-1 wrap-anywhere">{children}</dd>
    </div>
  )
}
