import { Lightbulb } from 'lucide-react'
import { type ReactNode, useId } from 'react'
import { useTranslation } from 'react-i18next'
import { useRuns } from '#renderer/core/queries.ts'
import { useAutomaticName } from '#renderer/model-form/automatic-name.ts'
import { Button } from '#renderer/ui/button.tsx'
import type { ModelPatch, ModelView } from '#shared/models.ts'
import { nearestIds } from '#shared/nearest.ts'
import { type Suggestion, valueOf, wantsKey } from '#shared/verification.ts'
import { firstFailure, probesOf } from './probes.ts'
import { useModelIdCheck } from './use-model-id-check.ts'

const NEAREST_SHOWN = 3

interface RemediesProps {
  model: ModelView
  disabledReason?: string | false
  /** Saves the patch and tests again. */
  onApply: (patch: ModelPatch) => void
  /** Leads to where a key is typed, for a model that has none and needs one. */
  onEnterKey?: () => void
}

/** The one-click corrections for a model's last failed test. */
export function Remedies(props: RemediesProps): ReactNode {
  const { t } = useTranslation()
  const { model, disabledReason, onApply, onEnterKey } = props
  const testing = useRuns().get(model.id)?.running || model.verification_attempt_status === 'verifying'
  const failure = testing ? null : firstFailure(probesOf(model))
  const suggestions = testing ? [] : model.suggestions
  const { unknown, listed } = useModelIdCheck(model, failure)
  const { pending, nameFor } = useAutomaticName(unknown ? model : undefined)
  const others = listed.filter((id) => id !== model.model)
  const nearest = unknown ? nearestIds(model.model, others, NEAREST_SHOWN) : []
  const asksForKey = onEnterKey && wantsKey(model, failure)
  if (suggestions.length + nearest.length === 0 && !asksForKey) return null

  return (
    <RemedyBox>
      {asksForKey && <KeyWantedRow disabledReason={disabledReason} onEnterKey={onEnterKey} />}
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
                disabledReason={disabledReason || (pending && t('common.working'))}
                onClick={() => onApply({ model: id, name: nameFor(id) })}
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

export function KeyWantedRow({
  disabledReason,
  onEnterKey,
}: Pick<RemediesProps, 'disabledReason' | 'onEnterKey'>): ReactNode {
  const { t } = useTranslation()
  return (
    <div className="flex items-center gap-3">
      <p className="flex-1">{t('verification.remedy.keyWanted')}</p>
      <Button disabledReason={disabledReason} onClick={onEnterKey}>
        {t('verification.remedy.enterKey')}
      </Button>
    </div>
  )
}

export function SuggestionRow({
  suggestion,
  disabledReason,
  onApply,
}: Pick<RemediesProps, 'disabledReason' | 'onApply'> & { suggestion: Suggestion }): ReactNode {
  const { t } = useTranslation()
  const id = useId()
  const { reason, patch } = suggestion
  return (
    <div className="flex items-center gap-3">
      <div id={id} className="flex-1">
        <p>{t(`suggestions.${reason}`, { value: valueOf(suggestion) })}</p>
      </div>
      <Button aria-describedby={id} disabledReason={disabledReason} onClick={() => onApply(patch)}>
        {t('verification.remedy.apply')}
      </Button>
    </div>
  )
}
