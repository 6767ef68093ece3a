import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '#renderer/ui/button.tsx'

const PAGE_SIZE = 20

interface SectionProps {
  title: string
  intro?: string
  action?: ReactNode
  /** What it says in place of an empty list. */
  empty?: string
  /** The list's items. */
  children: ReactNode[]
}

export function Section({ title, intro, action, empty, children }: SectionProps): ReactNode {
  const { t } = useTranslation()
  const [shown, setShown] = useState(PAGE_SIZE)
  const hidden = children.length - shown
  return (
    <section className="space-y-2">
      <div className="flex items-end justify-between gap-6">
        <div>
          <h2 className="font-semibold">{title}</h2>
          {intro && <p className="max-w-2xl text-muted">{intro}</p>}
        </div>
        {action}
      </div>
      {children.length > 0 ? (
        <ul aria-label={title} className="divide-y rounded-lg border">
          {children.slice(0, shown)}
        </ul>
      ) : (
        <p className="rounded-lg border px-4 py-3 text-muted">{empty}</p>
      )}
      {hidden > 0 && (
        <Button onClick={() => setShown(shown + PAGE_SIZE)}>
          {t('health.more', { n: Math.min(hidden, PAGE_SIZE) })}
        </Button>
      )}
    </section>
  )
}
