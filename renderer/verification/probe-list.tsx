import { Circle, CircleCheck, CircleMinus, CircleStop, CircleX, Clock } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useFormat } from '#renderer/i18n/use-format.ts'
import { useErrorWording } from '#renderer/ui/error-notice.tsx'
import { BUSY, Status, type StatusLook } from '#renderer/ui/status.tsx'
import type { Probe } from './probes.ts'

export const PROBE_LOOKS: Record<Probe['state'], StatusLook> = {
  untested: { tone: 'idle', icon: Circle },
  waiting: { tone: 'idle', icon: Clock },
  running: BUSY,
  passed: { tone: 'good', icon: CircleCheck },
  failed: { tone: 'bad', icon: CircleX },
  unproven: { tone: 'idle', icon: CircleMinus },
  stopped: { tone: 'idle', icon: CircleStop },
}

export function ProbeStatus({ state }: Pick<Probe, 'state'>): ReactNode {
  const { t } = useTranslation()
  return <Status {...PROBE_LOOKS[state]}>{t(`verification.state.${state}`)}</Status>
}

interface ProbeListProps {
  probes: Probe[]
  label?: string
  /** Adds each probe's remedy, error code, time and request id. */
  detailed?: boolean
}

export function ProbeList({ probes, label, detailed = false }: ProbeListProps): ReactNode {
  const { t } = useTranslation()
  const format = useFormat()
  return (
    <ul
      aria-label={label ?? t('verification.title')}
      aria-live="polite"
      className="divide-y rounded-lg border bg-surface"
    >
      {probes.map(({ id, state, key, outcome }) => (
        <li key={`${id} ${key}`} className="px-3 py-2.5">
          <div className="flex items-center gap-3">
            <span className="flex-1 font-medium">
              {t(`verification.probe.${id}.name`)}
              {key && ` · ${t('verification.key', { key })}`}
            </span>
            {outcome?.latency_ms != null && (
              <span className="text-xs text-muted tabular-nums">{format.latency(outcome.latency_ms)}</span>
            )}
            <ProbeStatus state={state} />
          </div>
          {detailed && outcome ? (
            <Outcome outcome={outcome} />
          ) : (
            <p className="mt-0.5 text-xs text-muted">{t(`verification.probe.${id}.checks`)}</p>
          )}
        </li>
      ))}
    </ul>
  )
}

function Outcome({ outcome }: { outcome: NonNullable<Probe['outcome']> }): ReactNode {
  const { t } = useTranslation()
  const format = useFormat()
  const word = useErrorWording()
  const { error, error_code, request_id, tested_at } = outcome
  return (
    <>
      {error && (
        <p className="my-1">
          {word(error).message} <span className="text-muted">{word(error).hint}</span>
        </p>
      )}
      <p className="mt-0.5 flex flex-wrap gap-x-3 text-xs wrap-anywhere text-muted">
        {tested_at && <time dateTime={tested_at}>{format.moment(tested_at)}</time>}
        {error_code && <code>{error_code}</code>}
        {request_id && (
          <span>
            {t('verification.requestId')} <code className="select-all">{request_id}</code>
          </span>
        )}
      </p>
    </>
  )
}
