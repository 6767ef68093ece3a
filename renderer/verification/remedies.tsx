import { Lightbulb } from 'lucide-react'
import { type ReactNode, useId } from 'react'
import { useTranslation } from 'react-i18next'
import { useListedIds, useRuns } from '#renderer/core/queries.ts'
import { Button } from '#renderer/ui/button.tsx'
import type { ModelPatch, ModelView } from '#shared/models.ts'
import { nearestIds } from '#shared/nearest.ts'
import type { Suggestion } from '#shared/verification.ts'
import { firstFailure, probesOf } from './probes.ts'

const NEAREST_SHOWN = 3

interface RemediesProps {
  model: ModelView
  disabledReason?: string | false
  /** Saves the patch and tests again. */
  onApply: (patch: ModelPatch) => void
}

/** The one-click corrections for a model's last failed test. */
export function Remedies(props: RemediesProps): ReactNode {
  const { t } = useTranslation()
  const { model, disabledReason, onApply } = props
  const run = useRuns().get(model.id)
  const ended = run && !run.running && !run.replacing
  const result = ended && run.result?.attempt_id === model.verification_attempt_id ? run.result : null
  const suggestions = result?.suggestions ?? []
  const failure = result && firstFailure(probesOf(model, run))
  const mayBeUnknown =
    failure?.reason === 'unknown_model' || (failure?.code === 'MODEL_ENDPOINT_NOT_FOUND' && !failure.reason)
  const { api_protocol, base_url } = model
  const { data: ids = [] } = useListedIds(mayBeUnknown ? { api_protocol, base_url } : undefined, model.id)
  // A bare "not found" is about the model only if the list lacks it.
  const isUnknown = failure?.reason === 'unknown_model' || !ids.includes(model.model)
  const others = ids.filter((id) => id !== model.model)
  const nearest = isUnknown ? nearestIds(model.model, others, NEAREST_SHOWN) : []
  if (suggestions.length + nearest.length === 0) return null

  return (
    <RemedyBox>
      {suggestions.map((suggestion) => (
        <SuggestionRow key={JSON.stringify(suggestion)} suggestion={suggestion} {...props} />
      ))}
      {nearest.length > 0 && (
        <div className="pt-1.5">
          <p>{t('verification.remedy.nearest')}</p>
          <div className="mt-1.5 flex flex-wrap gap-1.5">
            {nearest.map((id) => (
              <Button
                key={id}
                aria-label={t('verification.remedy.use', { id })}
                disabledReason={disabledReason}
                onClick={() => onApply({ model: id })}
                className="max-w-full"
              >
                <code className="truncate text-xs">{id}</code>
              </Button>
            ))}
          </div>
        </div>
      )}
    </RemedyBox>
  )
}

export function RemedyBox({ children }: { children: ReactNode }): ReactNode {
  const { t } = useTranslation()
  return (
    <div
      role="status"
      aria-label={t('verification.remedy.title')}
      className="flex gap-2.5 rounded-lg border border-accent/30 bg-accent/6 px-3 py-2"
    >
      <Lightbulb size={14} className="mt-2.25 text-accent" />
      <div className="min-w-0 flex-1 space-y-2 wrap-anywhere">{children}</div>
    </div>
  )
}

export function SuggestionRow({
  suggestion: { reason, patch },
  disabledReason,
  onApply,
}: Omit<RemediesProps, 'model'> & { suggestion: Suggestion }): ReactNode {
  const { t } = useTranslation()
  const id = useId()
  const [value] = Object.values<unknown>(patch.protocol_options ?? { ...patch })
  return (
    <div className="flex items-center gap-3">
      <div id={id} className="flex-1">
        <p>{t(`suggestions.${reason}`, { value: String(value) })}</p>
      </div>
      <Button aria-describedby={id} disabledReason={disabledReason} onClick={() => onApply(patch)}>
        {t('verification.remedy.apply')}
      </Button>
    </div>
  )
}
