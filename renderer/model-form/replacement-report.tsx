import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useErrorWording } from '#renderer/ui/error-notice.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { ProbeStatus } from '#renderer/verification/probe-list.tsx'
import type { Probe } from '#renderer/verification/probes.ts'
import { RemedyBox, SuggestionRow } from '#renderer/verification/remedies.tsx'
import type { ModelPatch, ModelView } from '#shared/models.ts'
import { joinSentences } from '#shared/sentences.ts'
import type { VerificationRun } from '#shared/verification.ts'
import type { Replacement } from './use-replacement.ts'

interface ReplacementReportProps {
  model: ModelView
  replacement: Replacement
  /** The form already shows the failure beside its field. */
  explained: boolean
  onApply: (patch: ModelPatch) => void
}

/** A draft's test while it runs, and what came of it where it did not pass. */
export function ReplacementReport({ model, replacement, explained, onApply }: ReplacementReportProps): ReactNode {
  const { t } = useTranslation()
  const { state, run } = replacement
  if (state === 'refused') return null
  const title = t(`form.replace.${state}`, { name: model.name })
  return (
    <>
      <Notice key={state} tone={state === 'failed' ? 'bad' : 'info'} title={title}>
        <div className="mt-0.5 space-y-1 text-xs">
          <DraftProbes run={run} />
          {!explained && <FailureText {...replacement} />}
        </div>
      </Notice>
      {run?.result?.suggestions.map((suggestion) => (
        <RemedyBox key={JSON.stringify(suggestion)}>
          <SuggestionRow suggestion={suggestion} onApply={onApply} />
        </RemedyBox>
      ))}
    </>
  )
}

function stateAt({ capabilities, running }: VerificationRun, index: number): Probe['state'] {
  const outcome = capabilities[index]
  if (outcome?.success) return 'passed'
  if (outcome) return outcome.error_code === 'MODEL_CANCELLED' ? 'stopped' : 'failed'
  if (!running) return 'stopped'
  return index === capabilities.length ? 'running' : 'waiting'
}

/** A draft's probes on one line. A probe that comes again belongs to the next key of the pool. */
function DraftProbes({ run }: { run?: VerificationRun }): ReactNode {
  const { t } = useTranslation()
  return (
    <ul
      aria-label={t('form.replace.probes')}
      aria-live="polite"
      className="flex min-h-4 flex-wrap gap-x-4 gap-y-1 text-xs"
    >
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

function FailureText({ error, keyPosition }: Replacement): ReactNode {
  const { t } = useTranslation()
  const { message, hint } = useErrorWording()(error)
  if (!error) return null
  return (
    <p>{joinSentences(keyPosition ? t('form.replace.failedAt', { position: keyPosition, message }) : message, hint)}</p>
  )
}
