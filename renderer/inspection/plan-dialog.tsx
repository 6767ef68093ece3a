import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { numberIn } from '#renderer/core/number-in.ts'
import { QUERIES, queryClient } from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { useMoney } from '#renderer/i18n/use-money.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Checkbox, Input } from '#renderer/ui/controls.tsx'
import { DialogForm } from '#renderer/ui/dialog-form.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { Fold } from '#renderer/ui/fold.tsx'
import {
  CHECK_IDS,
  type CheckId,
  DEFAULT_MAX_COST_USD,
  type InspectionPlan,
  inspectionSettings,
  MAX_UNPRICED_INPUT_TOKENS,
} from '#shared/inspection.ts'
import type { ModelView } from '#shared/models.ts'
import { useWording } from './queries.ts'

/** Shows what an inspection will send and cost, and starts it. */
export function PlanDialog({ models, onClose }: { models: ModelView[]; onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const words = useWording()
  const workspace = useWorkspace()
  const [cap, setCap] = useState('')
  const [context, setContext] = useState('')
  const [only, setOnly] = useState<CheckId[]>([...CHECK_IDS])
  const settings = { only, max_cost: numberIn(cap), context: numberIn(context) }
  const invalid = new Set(inspectionSettings.safeParse(settings).error?.issues.map(({ path }) => path[0]))
  const errors = {
    cap: invalid.has('max_cost') && t('reasons.max_cost_invalid'),
    context: invalid.has('context') && t('inspection.plan.contextInvalid'),
    only: invalid.has('only') && t('inspection.plan.noChecks'),
  }
  const request = { workspace, ids: models.map(({ id }) => id), ...settings }
  const plans = useQuery({
    queryKey: ['models', workspace, 'plan', request],
    queryFn: () => api.inspections.plan(request),
    enabled: invalid.size === 0,
    placeholderData: keepPreviousData,
    gcTime: 0,
  })
  const start = useMutation({
    async mutationFn() {
      await api.inspections.start(request)
      await queryClient.invalidateQueries({ queryKey: QUERIES.jobs(workspace).queryKey })
    },
  })
  // Nothing is spent before its cost has been shown.
  const isWaiting = start.isPending || !plans.data || plans.isPlaceholderData
  const obstacle = errors.cap || errors.context || errors.only || (isWaiting && t('common.working'))
  const title =
    models.length === 1
      ? t('inspection.plan.title', { name: models[0]?.name })
      : t('inspection.plan.titleMany', { n: models.length })
  return (
    <Dialog title={title} shape="box" holdsInput onClose={onClose}>
      <DialogForm
        onSubmit={() => obstacle || start.mutate(undefined, { onSuccess: onClose })}
        notes={<ErrorNotice error={start.error ?? plans.error} />}
        buttons={
          <>
            <Button onClick={onClose}>{t('common.cancel')}</Button>
            <Button type="submit" variant="primary" disabledReason={obstacle}>
              {t('inspection.plan.start')}
            </Button>
          </>
        }
      >
        <p className="text-muted">{t('inspection.plan.text')}</p>
        <ul className="min-h-17 divide-y rounded-lg border bg-canvas">
          {plans.data?.map((plan) => (
            <PlanRow key={plan.model_id} plan={plan} />
          ))}
        </ul>
        <Fold summary={t('inspection.plan.options')} className="font-medium">
          <div className="mt-3 grid grid-cols-2 gap-4">
            <Field label={t('inspection.plan.maxCost')} error={errors.cap}>
              {(control) => (
                <Input
                  {...control}
                  inputMode="decimal"
                  placeholder={DEFAULT_MAX_COST_USD.toFixed(2)}
                  value={cap}
                  onChange={({ target }) => setCap(target.value)}
                />
              )}
            </Field>
            <Field label={t('inspection.plan.context')} error={errors.context}>
              {(control) => (
                <Input
                  {...control}
                  inputMode="numeric"
                  placeholder={t('inspection.plan.contextDefault')}
                  value={context}
                  onChange={({ target }) => setContext(target.value)}
                />
              )}
            </Field>
            <fieldset className="col-span-2 grid grid-cols-3 gap-x-3">
              <legend className="mb-1 font-medium">{t('inspection.plan.checks')}</legend>
              {CHECK_IDS.map((id) => (
                <Checkbox
                  key={id}
                  checked={only.includes(id)}
                  onChange={({ target }) =>
                    setOnly(target.checked ? [...only, id] : only.filter((other) => other !== id))
                  }
                >
                  {words.title(id)}
                </Checkbox>
              ))}
            </fieldset>
          </div>
        </Fold>
      </DialogForm>
    </Dialog>
  )
}

function PlanRow({ plan }: { plan: InspectionPlan }): ReactNode {
  const { t } = useTranslation()
  const money = useMoney()
  const { model_name, checks, requests, input_tokens: tokens, cost_usd, max_cost_usd, is_over_cap } = plan
  const isPriced = cost_usd !== null
  return (
    <li className="grid grid-cols-[1fr_auto] items-baseline gap-x-4 gap-y-0.5 px-4 py-3 tabular-nums">
      <span className="truncate font-medium">{model_name}</span>
      <span className="text-right text-[16px] font-semibold">
        {isPriced ? t('inspection.plan.about', { cost: money(cost_usd) }) : t('inspection.plan.unpriced')}
      </span>
      <span className="text-xs text-muted">
        {t('inspection.plan.size', { checks: checks.length, requests, tokens })}
      </span>
      <span className="text-right text-xs text-muted">
        {isPriced
          ? t('inspection.plan.cap', { cap: money(max_cost_usd) })
          : t('inspection.plan.tokenCap', { tokens: MAX_UNPRICED_INPUT_TOKENS })}
      </span>
      {is_over_cap && (
        <span className="col-span-2 mt-1 text-xs text-warn">
          {t(isPriced ? 'inspection.plan.overCap' : 'inspection.plan.overTokenCap')}
        </span>
      )}
    </li>
  )
}
