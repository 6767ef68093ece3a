import { useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useModels } from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { rolesQuery } from '#renderer/gateway/queries.ts'
import { JobProgress } from '#renderer/jobs/job-progress.tsx'
import { TaskState } from '#renderer/jobs/task-list.tsx'
import { useErrorWording } from '#renderer/ui/error-notice.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { Badge } from '#renderer/ui/status.tsx'
import type { JobView } from '#shared/jobs.ts'
import { joinSentences } from '#shared/sentences.ts'
import type { LeftOut } from '#shared/transfer.ts'

export const FOOTER = 'flex shrink-0 items-center gap-2 border-t px-4 py-3'

export function NotAdded({ skipped = [] }: { skipped?: LeftOut[] }): ReactNode {
  const { t } = useTranslation()
  const word = useErrorWording()
  return skipped.map(({ name, error }, index) => (
    <Notice key={index} tone="warn" title={t('finder.notAdded', { name })}>
      {joinSentences(!error.reason && word(error).message, word(error).hint)}
    </Notice>
  ))
}

/** The test of the imported models, and the roles that they have taken. */
export function FoundResults({ job, skipped }: { job: JobView; skipped?: LeftOut[] }): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const roles = useQuery(rolesQuery(workspace)).data ?? []
  const providers = new Map(useModels().map(({ id, provider }) => [id, provider]))
  return (
    <div className="min-h-0 overflow-y-auto">
      <div className="space-y-2 border-b px-4 py-2">
        <JobProgress job={job} dismissible={false} />
        <NotAdded skipped={skipped} />
      </div>
      <ul aria-label={t('finder.models')} tabIndex={0} className="divide-y -outline-offset-2">
        {job.tasks.map(({ model_id, name, status }) => (
          <li key={model_id} className="flex h-10 items-center gap-2 px-4">
            <span title={name} className="truncate font-medium">
              {name}
            </span>
            {roles
              .filter((holder) => holder.name === name)
              .map(({ role }) => (
                <Badge key={role} accent>
                  {t(`finder.role.${role}`)}
                </Badge>
              ))}
            <span className="min-w-0 flex-1 truncate text-right text-xs text-muted">{providers.get(model_id)}</span>
            <span className="ml-3 w-20 shrink-0 text-xs">
              <TaskState status={status} />
            </span>
          </li>
        ))}
      </ul>
    </div>
  )
}
