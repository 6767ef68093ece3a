import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useProtocolLabel } from '#renderer/core/queries.ts'
import { Button } from '#renderer/ui/button.tsx'
import { useErrorWording } from '#renderer/ui/error-notice.tsx'
import { Badge } from '#renderer/ui/status.tsx'
import type { ImportReport, LeftOut, Variable } from '#shared/transfer.ts'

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

export function VariableList({ title, variables }: { title: string; variables: Variable[] }): ReactNode {
  const { t } = useTranslation()
  return (
    <Group title={title} items={variables}>
      {({ name, provider, host }) => (
        <>
          <p className="font-mono text-xs/5 select-all">{name}</p>
          <p className="text-xs text-muted">{t('transfer.variableFor', { provider, host })}</p>
        </>
      )}
    </Group>
  )
}

/** Comes first, since the keys that would be copied must be seen without scrolling. */
export function ImportVariables({ report: { variables } }: { report: ImportReport }): ReactNode {
  const { t } = useTranslation()
  return (
    <>
      <VariableList title={t('transfer.variables')} variables={variables.filter(({ is_set }) => is_set)} />
      <VariableList title={t('transfer.missingVariables')} variables={variables.filter(({ is_set }) => !is_set)} />
    </>
  )
}

export function LeftOutLists({ report }: { report: Pick<ImportReport, 'skipped' | 'notes'> }): ReactNode {
  const { t } = useTranslation()
  const word = useErrorWording()
  // A LiteLLM model's notes repeat what the lists of variables say.
  const notes = report.notes.filter(({ error }) => !/^variable_(not_)?copied$/.test(error.reason ?? ''))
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
      <Group title={t('transfer.import.providers')} items={report.providers}>
        {({ name, change, base_urls, key_status, key_count }) => (
          <>
            <p className="flex items-center gap-2">
              <span className="flex-1 font-medium">{name}</span>
              <Badge>
                {key_status === 'set'
                  ? t('transfer.import.keys', { count: key_count })
                  : t(key_status === 'none' ? 'transfer.import.noKey' : 'models.service.needs_key')}
              </Badge>
              <Badge accent={change !== 'joined'}>{t(`transfer.import.change.${change}`)}</Badge>
            </p>
            <p className="text-xs text-muted">{[...new Set(Object.values(base_urls))].join(' · ')}</p>
          </>
        )}
      </Group>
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
              {[model.provider, model.model, labelOf(model.api_protocol), model.base_url].join(' · ')}
            </p>
          </>
        )}
      </Group>
      <Group title={t('transfer.import.routes')} items={report.routes}>
        {({ name, members }) => (
          <>
            <p className="flex items-center gap-2">
              <span className="flex-1 font-medium">{name}</span>
              {name === report.default_route && <Badge accent>{t('models.default')}</Badge>}
            </p>
            <p className="text-xs text-muted">{members.join(' → ')}</p>
          </>
        )}
      </Group>
      <Group title={t('gateway.roles.title')} items={report.roles}>
        {({ role, name, is_awaited }) => (
          <>
            <p className="flex items-center gap-2">
              <span className="flex-1 font-medium">{name}</span>
              <Badge accent>{t(`gateway.roles.${role}.label`)}</Badge>
            </p>
            {is_awaited && <p className="text-xs text-muted">{t('transfer.import.roleAwaited')}</p>}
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
