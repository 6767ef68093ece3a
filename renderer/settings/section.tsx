import { type ReactNode, useId } from 'react'

export function Section({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section>
      <h2 className="mb-2 font-semibold">{title}</h2>
      <div className="divide-y rounded-lg border">{children}</div>
    </section>
  )
}

interface RowProps {
  label: string
  help?: ReactNode
  /** Given the label's id, for a control to be labelled by. */
  children?: (labelId: string) => ReactNode
}

export function Row({ label, help, children }: RowProps): ReactNode {
  const id = useId()
  return (
    <div className="flex min-h-13 items-center gap-6 px-4 py-2.5">
      <div className="min-w-0 flex-1">
        <p id={id} className="font-medium wrap-anywhere">
          {label}
        </p>
        {help && <p className="wrap-anywhere text-muted">{help}</p>}
      </div>
      {children?.(id)}
    </div>
  )
}
