import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useErrorWording } from '#renderer/ui/error-notice.tsx'
import { ProbeStatus } from '#renderer/verification/probe-list.tsx'
import type { Probe } from '#renderer/verification/probes.ts'
import type { VerificationRun } from '#shared/verification.ts'
import type { Replacement } from './replacement.ts'

function stateAt({ capabilities, running }: VerificationRun, index: number): Probe['state'] {
  const outcome = capabilities[index]
  if (outcome?.success) return 'passed'
  if (outcome) return outcome.error_code === 'MODEL_CANCELLED' ? 'stopped' : 'failed'
  if (!running) return 'stopped'
  return index === capabilities.length ? 'running' : 'waiting'
}

/** A draft's probes on one line. A probe that comes again belongs to the next key of the pool. */
export function DraftProbes({ run }: { run?: VerificationRun }): ReactNode {
  const { t } = useTranslation()
  return (
    <ul aria-label={t('keys.draftTest')} aria-live="polite" className="flex min-h-4 flex-wrap gap-x-4 gap-y-1 text-xs">
      {run?.probes.map((id, index) => {
        const position = run.probes.slice(0, index + 1).filter((other) => other === id).length
        return (
          <li key={`${id} ${position}`} className="flex gap-1.5 text-ink">
            <span className="font-medium">
              {position > 1 ? t('keys.numbered', { position }) : t(`verification.probe.${id}.name`)}
            </span>
            <ProbeStatus state={stateAt(run, index)} />
          </li>
        )
      })}
    </ul>
  )
}

export function FailureText({ error, keyPosition }: Replacement): ReactNode {
  const { t } = useTranslation()
  const { message, hint } = useErrorWording()(error)
  if (!error) return null
  return (
    <p>
      {keyPosition ? t('keys.failedAt', { position: keyPosition, message }) : message} {hint}
    </p>
  )
}
