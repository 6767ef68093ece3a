import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useProtocolLabel } from '#renderer/core/queries.ts'
import { Button } from '#renderer/ui/button.tsx'
import { useErrorWording } from '#renderer/ui/error-notice.tsx'
import { Badge } from '#renderer/ui/status.tsx'
import type { ImportReport, LeftOut } from '#shared/transfer.ts'

const PAGE = 50

interface GroupProps<Item> {
  title: string
  items: Item[]
  children: (item: Item) => ReactNode
}

/** Drawn a page at a time, so that a file with thousands of entries previews as quickly as one with a few. */
function Group<Item>({ title, items, children }: GroupProps<Item>): ReactNode {
  const { t } = useTranslation()
  const [shown, setShown] = useState(PAGE)
  if (items.length === 0) return null
  return (
    <div>
      <h3 className="mb-1 font-medium">
        {title} <span className="font-normal text-muted tabular-nums">{items.length}</span>
      </h3>
      <ul aria-label={title} tabIndex={0} className="max-h-44 divide-y overflow-y-auto rounded-lg border">
        {items.slice(0, shown).map((item, index) => (
          <li key={index} className="px-3 py-1.5 wrap-anywhere">
            {children(item)}
          </li>
        ))}
        {items.length > shown && (
          <li className="p-1">
            <Button variant="ghost" className="w-full" onClick={() => setShown(shown * 4)}>
              {t('transfer.more', { left: items.length - shown })}
            </Button>
          </li>
        )}
      </ul>
    </div>
  )
}

interface LeftOutListsProps {
  report: Pick<ImportReport, 'skipped' | 'notes'>
  /** Comes after the keys that would be copied, which must be seen without scrolling. */
  children?: ReactNode
}

export function LeftOutLists({ report, children }: LeftOutListsProps): ReactNode {
  const { t } = useTranslation()
  const word = useErrorWording()
  const copiesKey = ({ error }: LeftOut): boolean => error.reason === 'variable_copied'
  const notes = report.notes.filter((note) => !copiesKey(note))
  const list = (title: string, items: LeftOut[]): ReactNode => (
    <Group title={title} items={items}>
      {({ name, error }) => (
        <>
          <p className="font-medium">
            {name} {error.field && <code className="text-xs font-normal text-muted">{error.field}</code>}
          </p>
          <p className="text-xs text-muted">{word(error).hint}</p>
        </>
      )}
    </Group>
  )
  return (
    <>
      {list(t('transfer.variables'), report.notes.filter(copiesKey))}
      {children}
      {list(t('transfer.skipped'), report.skipped)}
      {list(t('transfer.notes'), notes)}
    </>
  )
}

export function AddedLists({ report }: { report: ImportReport }): ReactNode {
  const { t } = useTranslation()
  const labelOf = useProtocolLabel()
  return (
    <>
      <Group title={t('transfer.import.models')} items={report.models}>
        {(model) => (
          <>
            <p className="flex items-center gap-2">
              <span className="flex-1 font-medium">{model.name}</span>
              {model.is_default && <Badge accent>{t('models.default')}</Badge>}
              {model.trust_status === 'legacy_trusted' && <Badge>{t('models.trust.legacy_trusted')}</Badge>}
              {model.key_status === 'missing' && <Badge>{t('models.service.needs_key')}</Badge>}
            </p>
            <p className="text-xs text-muted">
              {[model.model, labelOf(model.api_protocol), model.base_url].join(' · ')}
            </p>
          </>
        )}
      </Group>
      <Group title={t('transfer.import.routes')} items={report.routes}>
        {({ name, members }) => (
          <>
            <p className="font-medium">{name}</p>
            <p className="text-xs text-muted">{members.join(' → ')}</p>
          </>
        )}
      </Group>
      <Group title={t('transfer.import.changedRoutes')} items={report.changed_routes}>
        {({ name, members, before }) => (
          <>
            <p className="font-medium">{name}</p>
            <p className="text-xs">{members.join(' → ')}</p>
            <p className="text-xs text-muted">{t('transfer.import.before', { members: before.join(' → ') })}</p>
          </>
        )}
      </Group>
    </>
  )
}
