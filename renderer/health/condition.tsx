import { CircleAlert, CircleCheck, CircleDashed, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { callsHref } from '#renderer/activity/address.ts'
import { Status, type StatusLook } from '#renderer/ui/status.tsx'
import { type Condition, type Failures, HEALTH_PERIOD_MS } from '#shared/health.ts'
import { useModelHealth, useProviderHealth } from './queries.ts'
import { useHealthWording } from './use-wording.ts'

const LOOKS: Record<Condition['state'], StatusLook> = {
  failing: { tone: 'bad', icon: CircleAlert },
  unsteady: { tone: 'warn', icon: TriangleAlert },
  healthy: { tone: 'good', icon: CircleCheck },
  unknown: { tone: 'idle', icon: CircleDashed },
}

const UNKNOWN: Condition = { state: 'unknown', calls: 0, failures: null }
const BOX = 'flex gap-4 rounded-lg border px-3 py-2'

type Subject = { model: string } | { provider: string }
type Named = { id: string; name: string }

export function ConditionState({ state }: Pick<Condition, 'state'>): ReactNode {
  const { t } = useTranslation()
  return <Status {...LOOKS[state]}>{t(`health.state.${state}`)}</Status>
}

export function failedCallsHref(subject: Subject, { error_code }: Pick<Failures, 'error_code'>): string {
  const outcome = error_code === 'MODEL_EMPTY_OUTPUT' ? { error_code } : ({ outcome: 'failed' } as const)
  return callsHref({ ...subject, ...outcome, period_ms: HEALTH_PERIOD_MS })
}

interface ConditionLineProps {
  of: 'model' | 'provider'
  health: Condition & { name: string }
  /** Its subject's page, where that is not the one shown. */
  href?: string
}

/** The state, the sentence and the remedy, for a row. */
export function ConditionLine({ of, health, href }: ConditionLineProps): ReactNode {
  const { t } = useTranslation()
  const { message, remedy } = useHealthWording().condition(health)
  const { name, state, failures } = health
  return (
    <>
      <div className="w-24 shrink-0 font-medium">
        <ConditionState state={state} />
      </div>
      <div className="min-w-0 flex-1 wrap-anywhere">
        {href ? (
          <a href={href} className="hover:underline">
            {message}
          </a>
        ) : (
          <p>{message}</p>
        )}
        {failures && (
          <p className="text-muted">
            {remedy}{' '}
            <a
              href={failedCallsHref(of === 'model' ? { model: name } : { provider: name }, failures)}
              className="font-medium whitespace-nowrap text-accent underline"
            >
              {t('health.failedCalls')}
            </a>
          </p>
        )}
      </div>
    </>
  )
}

export function ModelCondition({ model: { id, name } }: { model: Named }): ReactNode {
  const health = useModelHealth(id)
  if (health === undefined) return null
  return (
    <div className={BOX}>
      <ConditionLine of="model" health={health ?? { name, ...UNKNOWN }} />
    </div>
  )
}

export function ProviderCondition({ provider: { id, name } }: { provider: Named }): ReactNode {
  const health = useProviderHealth(id)
  if (health === undefined) return null
  return (
    <div className={BOX}>
      <ConditionLine of="provider" health={health ?? { name, ...UNKNOWN }} />
    </div>
  )
}
