import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { DraftProbes, FailureText } from '#renderer/keys/replacement-progress.tsx'
import type { Replacement } from '#renderer/keys/replacement.ts'
import { Notice } from '#renderer/ui/notice.tsx'
import { RemedyBox, SuggestionRow } from '#renderer/verification/remedies.tsx'
import type { ModelPatch, ModelView } from '#shared/models.ts'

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
