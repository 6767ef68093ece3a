import { Lightbulb } from 'lucide-react'
import { type ReactNode, useId } from 'react'
import { useTranslation } from 'react-i18next'
import { DraftProbes, FailureText } from '#renderer/keys/replacement-progress.tsx'
import type { Replacement } from '#renderer/keys/replacement.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import type { ModelPatch, ModelView } from '#shared/models.ts'
import type { Suggestion } from '#shared/verification.ts'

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
        <DraftSuggestion key={JSON.stringify(suggestion)} {...suggestion} onApply={onApply} />
      ))}
    </>
  )
}

function DraftSuggestion({ reason, patch, onApply }: Suggestion & Pick<ReplacementReportProps, 'onApply'>): ReactNode {
  const { t } = useTranslation()
  const id = useId()
  const [value] = Object.values<unknown>(patch.protocol_options ?? { ...patch })
  return (
    <div className="flex items-center gap-2.5 rounded-lg border border-accent/30 bg-accent/6 py-1.5 pr-1.5 pl-3">
      <Lightbulb size={14} className="text-accent" />
      <p id={id} className="min-w-0 flex-1 wrap-anywhere">
        {t(`suggestions.${reason}`, { value: String(value) })}
      </p>
      <Button aria-describedby={id} onClick={() => onApply(patch)}>
        {t('verification.remedy.apply')}
      </Button>
    </div>
  )
}
