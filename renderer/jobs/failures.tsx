import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { hrefOf } from '#renderer/core/route.ts'
import { useErrorWording } from '#renderer/ui/error-notice.tsx'
import type { TaskView } from '#shared/jobs.ts'

const MOST_NAMED = 4
const MOST_CAUSES = 20

type Failure = Omit<TaskView, 'status'>

/** A broken relay fails all its models for one cause, so each cause is said once, with links to its models. */
export function Failures({ failures }: { failures: Failure[] }): ReactNode {
  const { t } = useTranslation()
  if (failures.length === 0) return null
  const byCause = Map.groupBy(failures, ({ error, key }) =>
    JSON.stringify([error?.code, error?.reason, error?.params, key]),
  )
  const causes = [...byCause]
  const unlisted = causes.slice(MOST_CAUSES).flatMap(([, models]) => models).length
  return (
    <ul aria-label={t('jobs.failures')} className="max-h-28 space-y-1 overflow-y-auto pl-5 text-xs">
      {causes.slice(0, MOST_CAUSES).map(([cause, models]) => (
        <Cause key={cause} models={models} />
      ))}
      {unlisted > 0 && <li className="text-muted">{t('jobs.more', { n: unlisted })}</li>}
    </ul>
  )
}

function Cause({ models }: { models: Failure[] }): ReactNode {
  const { t } = useTranslation()
  const { error, key } = models[0] ?? {}
  const { message, hint } = useErrorWording()(error)
  return (
    <li>
      <p>
        {message} <span className="text-muted">{hint}</span>
      </p>
      <p className="flex items-center gap-x-3">
        {key && <span className="shrink-0 text-muted">{t(key.hint ? 'jobs.keyWithHint' : 'jobs.key', key)}</span>}
        {models.slice(0, MOST_NAMED).map(({ model_id, name }) => (
          <a
            key={model_id}
            href={hrefOf('models', 'show', model_id)}
            title={name}
            className="truncate leading-6 font-medium text-accent -outline-offset-2 hover:underline"
          >
            {name}
          </a>
        ))}
        {models.length > MOST_NAMED && (
          <span className="shrink-0 text-muted">{t('jobs.more', { n: models.length - MOST_NAMED })}</span>
        )}
      </p>
    </li>
  )
}
