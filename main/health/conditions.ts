// How models and providers are doing, judged by their latest calls. It is pure.
import type { ModelSubject } from '#main/store/tables/alert-subjects.ts'
import type { RequestRecord } from '#shared/activity.ts'
import type { ErrorCode } from '#shared/error-codes.ts'
import type { Condition, Failures, ModelHealth, ProviderHealth } from '#shared/health.ts'

const JUDGED_CALLS = 10
export const FAILURES_IN_A_ROW = 3
const MANY_FAILURES = 5

/** A call as its model saw it. One that was passed over or came back empty has an error. */
export type SeenCall = Pick<RequestRecord, 'started_at' | 'error_code' | 'reported_model' | 'input_tokens' | 'warnings'>

/** A model with its calls, newest first. */
export interface CalledModel extends ModelSubject {
  calls: SeenCall[]
}

/** A model, or several of one provider, whose calls keep failing. */
export interface Outage {
  /** The provider's where there are several models. */
  subject_id: string
  models: [CalledModel, ...CalledModel[]]
  calls: SeenCall[]
  failures: Failures
}

/** Failures from before the last edit or the last passed test do not count. */
export function calledModel(model: ModelSubject, calls: SeenCall[]): CalledModel {
  const settled = calls.findIndex(
    ({ started_at, error_code }) => started_at < model.edited_at || (error_code && started_at < model.verified_at),
  )
  return { ...model, calls: settled < 0 ? calls : calls.slice(0, settled) }
}

export function failuresInARow(calls: SeenCall[]): number {
  const success = calls.findIndex(({ error_code }) => !error_code)
  return success < 0 ? calls.length : success
}

export function conditionOf(calls: SeenCall[]): Condition {
  const judged = calls.slice(0, JUDGED_CALLS)
  const failed = judged.filter(({ error_code }) => error_code)
  const [latest, second, third] = failed.map(({ error_code }) => error_code)
  const first = failed.at(-1)
  if (!latest || !first)
    return { state: judged.length > 0 ? 'healthy' : 'unknown', calls: judged.length, failures: null }
  const inARow = failuresInARow(judged)
  const isFailing = inARow >= FAILURES_IN_A_ROW || (inARow > 0 && failed.length >= MANY_FAILURES)
  // One odd failure among others does not change the cause.
  const error_code: ErrorCode = second && second === third ? second : latest
  const since = new Date(first.started_at).toISOString()
  return {
    state: isFailing ? 'failing' : 'unsteady',
    calls: judged.length,
    failures: { failed: failed.length, calls: judged.length, since, error_code },
  }
}

export function callsOf(models: CalledModel[]): SeenCall[] {
  return models.flatMap(({ calls }) => calls).toSorted((a, b) => b.started_at - a.started_at)
}

export function modelHealthOf({ id, name, provider_id, calls }: CalledModel): ModelHealth {
  return { id, name, provider_id, ...conditionOf(calls) }
}

/** Given the models of one provider. */
export function providerHealthOf(models: [CalledModel, ...CalledModel[]]): ProviderHealth {
  const [{ provider_id: id, provider: name }] = models
  const each = models.map(modelHealthOf)
  const failing_models = each.filter(({ state }) => state === 'failing').map((model) => model.name)
  const whole = conditionOf(callsOf(models))
  // One broken model at a host whose others answer makes the host neither failing nor healthy.
  const isMixed = failing_models.length > 0 && each.some(({ state }) => state === 'healthy')
  const state = isMixed && !(whole.state === 'failing' && failing_models.length > 1) ? 'unsteady' : whole.state
  return { id, name, failing_models, ...whole, state }
}

/** Given the models of one provider. Those that fail alike are one outage, even if each has failed only once. */
export function outagesOf(models: CalledModel[]): Outage[] {
  const serving = models.filter(({ enabled }) => enabled)
  const isProviderDown = failuresInARow(callsOf(serving)) >= FAILURES_IN_A_ROW
  const suspects = serving
    .filter(({ calls }) => failuresInARow(calls) > 0)
    .map((model) => ({ model, ...conditionOf(model.calls) }))
    .filter(({ state }) => isProviderDown || state === 'failing')
  return [...Map.groupBy(suspects, ({ failures }) => failures?.error_code).values()].flatMap((alike): Outage[] => {
    const [first, ...others] = alike.map(({ model }) => model)
    const calls = callsOf(alike.map(({ model }) => model))
    const { state, failures } = conditionOf(calls)
    if (!first || !failures || (state !== 'failing' && alike.every((each) => each.state !== 'failing'))) return []
    const subject_id = others.length > 0 ? first.provider_id : first.id
    return [{ subject_id, models: [first, ...others], calls, failures }]
  })
}
