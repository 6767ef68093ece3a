import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { CopyButton } from '#renderer/ui/copy-button.tsx'

interface SnippetProps {
  title: string
  note?: string
  code: string
  /** In characters. All of the code is copied. */
  longestShown?: number
  /** What must be done before it works. */
  children?: ReactNode
}

export function Snippet({ title, note, code, longestShown, children }: SnippetProps): ReactNode {
  const { t } = useTranslation()
  return (
    <div>
      <h3 className="font-medium">{title}</h3>
      {note && <p className="text-xs text-muted">{note}</p>}
      {children}
      <div className="mt-2 flex items-start rounded-lg border bg-canvas p-1">
        <pre className="min-w-0 flex-1 px-2 py-1.5 text-xs/5 whitespace-pre-wrap break-all">
          {code.slice(0, longestShown)}
        </pre>
        <CopyButton label={t('gateway.connect.copy', { title })} text={code} />
      </div>
    </div>
  )
}
