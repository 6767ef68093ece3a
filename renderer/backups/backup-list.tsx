import { useQuery } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useFormat } from '#renderer/i18n/use-format.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Badge } from '#renderer/ui/status.tsx'

const SHOWN_AT_FIRST = 4

export function BackupList({ onChoose }: { onChoose: (path: string) => void }): ReactNode {
  const { t } = useTranslation()
  const format = useFormat()
  const [showsAll, setShowsAll] = useState(false)
  // Read afresh on every visit, since files come and go without an event.
  const { data, error } = useQuery({ queryKey: ['backups', 'list'], queryFn: () => api.backups.list(), staleTime: 0 })
  if (!data) return <ErrorNotice error={error} />
  if (data.length === 0) return <p className="px-4 py-3 text-muted">{t('backups.none')}</p>
  return (
    <div>
      <ul aria-label={t('backups.list')} className="divide-y">
        {(showsAll ? data : data.slice(0, SHOWN_AT_FIRST)).map(({ path, occasion, created_at, bytes }) => {
          const name = path.split(/[\\/]/).at(-1)
          return (
            <li key={path} className="flex items-center gap-4 px-4 py-2.5">
              <div className="min-w-0 flex-1">
                <p className="flex items-center gap-2 tabular-nums">
                  {format.moment(created_at)}
                  <Badge>{t(`backups.occasion.${occasion}`)}</Badge>
                </p>
                <p title={path} className="truncate text-xs text-muted">
                  {format.size(bytes)} · {name}
                </p>
              </div>
              <Button aria-label={t('backups.restore.named', { name })} onClick={() => onChoose(path)}>
                {t('backups.restore.one')}
              </Button>
            </li>
          )
        })}
      </ul>
      {data.length > SHOWN_AT_FIRST && (
        <div className="border-t p-1">
          <Button variant="ghost" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)} className="w-full">
            {showsAll ? t('backups.showFewer') : t('backups.showAll', { total: data.length })}
          </Button>
        </div>
      )}
    </div>
  )
}
