import { useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Fold } from '#renderer/ui/fold.tsx'
import type { DebugRecord } from '#shared/errors.ts'
import type { VerificationRun } from '#shared/verification.ts'

/** An endpoint's own words are neither fetched nor drawn until the user opens this. */
export function DebugFold({ children }: { children: ReactNode }): ReactNode {
  const { t } = useTranslation()
  return (
    <Fold summary={t('verification.debug.title')} className="w-fit font-medium">
      <div className="mt-1.5 space-y-2 text-xs">
        <p className="text-muted">{t('verification.debug.note')}</p>
        {children}
      </div>
    </Fold>
  )
}

export function DebugEntry({ title, record }: { title?: string; record: DebugRecord }): ReactNode {
  const { t } = useTranslation()
  const { request, status, content_type, said } = record
  return (
    <div className="space-y-1 rounded-lg border bg-surface px-3 py-2 wrap-anywhere">
      {title && <p className="font-medium">{title}</p>}
      <p className="font-mono text-muted">{request}</p>
      <p className="font-mono text-muted">
        {status ?? t('verification.debug.noAnswer')} {content_type}
      </p>
      <pre className="whitespace-pre-wrap">{said}</pre>
    </div>
  )
}

export function TestDebugFold({ run }: { run?: VerificationRun }): ReactNode {
  if (!run?.result || run.running || run.capabilities.every(({ success }) => success)) return null
  return (
    <DebugFold key={run.result.attempt_id}>
      <ProbeRecords id={run.model_id} />
    </DebugFold>
  )
}

function ProbeRecords({ id }: { id: string }): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const { data: records, error } = useQuery({
    queryKey: ['verification', workspace, id, 'debug'],
    queryFn: () => api.verification.debug({ workspace, id }),
    gcTime: 0,
  })
  if (!records) return <ErrorNotice error={error} />
  if (records.length === 0) return <p>{t('verification.debug.none')}</p>
  return records.map((record, index) => (
    <DebugEntry key={index} title={t(`verification.probe.${record.probe}.name`)} record={record} />
  ))
}
