import { skipToken, useQuery, type UseQueryResult } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { useFormat } from '#renderer/i18n/use-format.ts'
import { api } from '#renderer/transport.ts'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Fold } from '#renderer/ui/fold.tsx'
import { Badge } from '#renderer/ui/status.tsx'
import type { PastTest } from '#shared/fleet.ts'
import type { ModelView } from '#shared/models.ts'
import { ProbeList, ProbeStatus } from './probe-list.tsx'
import { pastProbes, REQUIRED_PROBES, verdictOf } from './probes.ts'

/** Without a model's id, nothing is read. */
export function useTestHistory(id: string | undefined): UseQueryResult<PastTest[]> {
  const workspace = useWorkspace()
  return useQuery({
    queryKey: ['models', workspace, id, 'history'],
    queryFn: id ? () => api.fleet.history({ workspace, id }) : skipToken,
    gcTime: 0,
  })
}

export function TestHistory({ model }: { model: ModelView }): ReactNode {
  const { t } = useTranslation()
  const { data: tests = [], error } = useTestHistory(model.id)
  if (tests.length === 0) return <ErrorNotice error={error} />
  return (
    <section aria-label={t('verification.history.title')}>
      <h3 className="mb-1 font-medium">{t('verification.history.title')}</h3>
      {tests.map((test) => (
        <Entry key={test.attempt_id} test={test} model={model} />
      ))}
    </section>
  )
}

function Entry({ test, model }: { test: PastTest; model: ModelView }): ReactNode {
  const { t } = useTranslation()
  const moment = useFormat().moment(test.tested_at)
  const probes = pastProbes(test.capabilities)
  const summary = (
    <>
      <time dateTime={test.tested_at} className="tabular-nums">
        {moment}
      </time>
      {!test.current && <Badge>{t('verification.history.earlier')}</Badge>}
      <span className="flex-1" />
      <ProbeStatus state={verdictOf(probes, REQUIRED_PROBES[model.kind])} />
    </>
  )
  return (
    <Fold summary={summary} className="h-8">
      <div className="pb-2">
        <ProbeList label={moment} probes={probes} detailed />
      </div>
    </Fold>
  )
}
