import { useSuspenseInfiniteQuery } from '@tanstack/react-query'
import { ScrollText } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useProtocolLabel } from '#renderer/core/queries.ts'
import { navigate } from '#renderer/core/route.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { useFormat } from '#renderer/i18n/use-format.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { EmptyState } from '#renderer/ui/page.tsx'
import { Badge } from '#renderer/ui/status.tsx'
import { wordEntry } from '#shared/audit-wording.ts'

const PAGE_SIZE = 100
const COLUMNS = [
  ['when', 'w-44'],
  ['source', 'w-28'],
  ['subject', 'w-1/4'],
  ['action', 'w-28'],
  ['changes', ''],
] as const
const CELLS = '*:border-b *:py-2 *:pr-4 *:first:pl-5'

export function AuditPanel(): ReactNode {
  const { t, i18n } = useTranslation()
  const { moment } = useFormat()
  const labelOf = useProtocolLabel()
  const workspace = useWorkspace()
  const { data, error, hasNextPage, fetchNextPage, isFetchingNextPage } = useSuspenseInfiniteQuery({
    queryKey: ['audit', workspace],
    queryFn: ({ pageParam }) => api.health.audit({ workspace, before: pageParam }),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => page[PAGE_SIZE - 1]?.id,
    // Entries come with changes of every topic, so no one event says when this is stale.
    refetchOnMount: 'always',
    refetchInterval: 1000,
    gcTime: 0,
  })

  const entries = data.pages.flat().map((entry) => ({ ...entry, ...wordEntry(entry, i18n.language, labelOf) }))
  if (entries.length === 0) {
    return (
      <EmptyState icon={ScrollText} title={t('health.audit.empty')} text={t('health.audit.intro')}>
        <Button variant="primary" onClick={() => navigate('models', 'new')}>
          {t('models.add')}
        </Button>
      </EmptyState>
    )
  }
  return (
    <section aria-label={t('activity.tab.audit')} tabIndex={0} className="overflow-y-auto -outline-offset-2">
      <table className="w-full table-fixed border-separate border-spacing-0">
        <thead className="sticky top-0 bg-surface text-left text-xs text-muted">
          <tr className={`*:font-medium ${CELLS}`}>
            {COLUMNS.map(([id, width]) => (
              <th key={id} className={width}>
                {t(`health.audit.column.${id}`)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody className="align-baseline wrap-anywhere">
          {entries.map(({ id, at, source, subject, name, action, changes }) => (
            <tr key={id} className={CELLS}>
              <td className="text-muted">
                <time dateTime={at}>{moment(at)}</time>
              </td>
              <td className="text-muted">{source}</td>
              <td>
                <Badge>{subject}</Badge> {name}
              </td>
              <td>{action}</td>
              <td>
                {changes.map(({ label, values }) => (
                  <p key={label}>
                    <span className="text-muted">{label}</span> {values}
                  </p>
                ))}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <div className="flex flex-col items-center gap-3 p-3">
        <ErrorNotice error={error} />
        {hasNextPage && (
          <Button disabledReason={isFetchingNextPage && t('common.loading')} onClick={() => void fetchNextPage()}>
            {t('health.audit.older')}
          </Button>
        )}
      </div>
    </section>
  )
}
