// Decides which stored alerts still apply, and updates their details. It is pure.
import { firstDayOf, localDay } from '#main/store/ledger/periods.ts'
import type { FailingNews, StoredAlert } from '#main/store/tables/alerts.ts'
import { isAt, type RolloutState } from '#main/store/tables/rollouts.ts'
import type { TokenRow } from '#main/store/tables/token-schema.ts'
import { budgetOf } from '#main/store/tables/tokens.ts'
import { ALERT_SHARE } from '#shared/budgets.ts'
import { traitsOf } from '#shared/error-codes.ts'
import type { Alert, Failing, Notice, SuiteNotice } from '#shared/health.ts'
import { type CalledModel, callsOf, conditionOf, FAILURES_IN_A_ROW, failuresInARow, type Outage } from './conditions.ts'

/** Other processes cannot tell when the token of a `modelbay run` is gone. */
const RUN_ALERT_MS = 3_600_000

/** All that an alert can be about, as it is now. */
export interface CurrentState {
  now: number
  models: Map<string, CalledModel>
  outages: Outage[]
  rollouts: RolloutState[]
  tokens: TokenRow[]
  /** The suites of scheduled retests, by model id. */
  suites: Map<string, { suite_id: string; name: string }>
}

export interface AlertStatus {
  /** Newest first. */
  shown: Alert[]
  ended: StoredAlert[]
  /** Outages that have no alert yet. */
  unalerted: Outage[]
}

/** `stored` is newest first. */
export function alertStatusOf(stored: StoredAlert[], state: CurrentState): AlertStatus {
  const shown: Alert[] = []
  const ended: StoredAlert[] = []
  const alerted = new Set<Outage>()
  const topics = new Set<string>()
  for (const alert of stored) {
    const { id, tenant_id: workspace, news, dismissed } = alert
    const show = (about: Notice | Failing): void => {
      if (!dismissed) shown.push({ id, workspace, at: new Date(alert.at).toISOString(), ...about })
    }
    if (news.kind === 'failing') {
      const outages = outagesCoveredBy(alert, news, state)
      if (!outages) ended.push(alert)
      for (const outage of outages?.filter((each) => !alerted.has(each)) ?? []) {
        alerted.add(outage)
        show(failingOf(outage))
      }
    } else {
      const topic = JSON.stringify([workspace, news.kind, topicOf(news)])
      const current = topics.has(topic) ? undefined : currentNotice(alert, news, state)
      topics.add(topic)
      if (current) show(current)
      else ended.push(alert)
    }
  }
  return { shown, ended, unalerted: state.outages.filter((outage) => !alerted.has(outage)) }
}

/** The outages that an alert covers, or undefined once it has ended. */
function outagesCoveredBy(
  { at, dismissed }: StoredAlert,
  { subject_id, error_code }: FailingNews,
  { outages, models }: CurrentState,
): Outage[] | undefined {
  // Dismissing a provider's alert also covers the last of its models to go on failing.
  const own = outages.filter(
    (outage) =>
      outage.failures.error_code === error_code &&
      (outage.subject_id === subject_id || (dismissed && outage.models[0].provider_id === subject_id)),
  )
  const calls =
    own[0]?.calls ??
    callsOf([...models.values()].filter(({ id, provider_id }) => [id, provider_id].includes(subject_id)))
  const inARow = failuresInARow(calls)
  const isNewOutage = inARow >= FAILURES_IN_A_ROW && (calls[inARow]?.started_at ?? 0) > at
  const wasFixed = own[0]?.models.every(({ edited_at, verified_at }) => Math.max(edited_at, verified_at) > at)
  if (isNewOutage || wasFixed) return undefined
  // One success does not end a dismissed alert, or a model that fails most calls would raise a new one at once.
  return own.length > 0 || (dismissed && conditionOf(calls).failures?.error_code === error_code) ? own : undefined
}

function failingOf({ models, failures }: Outage): Failing {
  const [{ id, name, provider_id, provider }] = models
  return models.length > 1
    ? { kind: 'provider_failing', provider_id, provider, models: models.map((model) => model.name), ...failures }
    : { kind: 'model_failing', model_id: id, model_name: name, provider_id, ...failures }
}

/** A newer alert of the same kind and topic replaces an older one. */
function topicOf(notice: Notice): unknown {
  if ('breaches' in notice) return [notice.api_protocol, notice.endpoint_host, notice.breaches.map(({ rule }) => rule)]
  return notice.kind === 'budget' ? notice.token : (notice.model_id ?? notice.model_name)
}

/** Undefined once its cause has ended. */
function currentNotice({ tenant_id, at }: StoredAlert, notice: Notice, state: CurrentState): Notice | undefined {
  if ('breaches' in notice) {
    const rollout = state.rollouts.find((each) => isAt(each, { tenant_id, ...notice }))
    if (notice.kind === 'paused') return rollout?.pause && rollout.pause.since <= at ? notice : undefined
    const isBreached = rollout?.breaches.some(({ rule }) => notice.breaches.some((breach) => breach.rule === rule))
    return isBreached ? notice : undefined
  }
  if (notice.kind === 'budget') {
    if (notice.temporary) return Math.abs(state.now - at) < RUN_ALERT_MS ? notice : undefined
    const token = state.tokens.find((row) => row.tenant_id === tenant_id && row.name === notice.token)
    const budget = token?.last_alert ? budgetOf(token) : null
    if (budget?.per !== notice.budget.per) return undefined
    const isRaised = budget.usd > notice.budget.usd && notice.spent_usd < budget.usd * ALERT_SHARE
    const isNewPeriod = firstDayOf(budget.per, localDay(state.now)) > firstDayOf(budget.per, localDay(at))
    return isRaised || isNewPeriod ? undefined : { ...notice, budget }
  }
  // An alert from an older version has only a model's name, which no model has now. It stays until it is dismissed.
  if (notice.model_id === null) return notice
  const model = state.models.get(notice.model_id)
  if ('suite_id' in notice) {
    // An edit of the model proves nothing about a case: only a later run does.
    const suite = state.suites.get(notice.model_id)
    const stands = model?.enabled && suite?.suite_id === notice.suite_id
    return stands ? { ...notice, model_name: model.name, suite_name: suite.name } : undefined
  }
  if (!model?.enabled || model.edited_at > at) return undefined
  const answers = model.calls.filter(({ started_at, error_code }) => started_at > at && !error_code)
  return isResolved(notice, answers) || (notice.kind === 'retest_failed' && model.verified_at > at)
    ? undefined
    : { ...notice, model_name: model.name }
}

/** Whether the successful calls since an alert show that its cause is gone. */
function isResolved(
  notice: Exclude<Extract<Notice, { model_name: string }>, SuiteNotice>,
  answers: CalledModel['calls'],
): boolean {
  if (notice.kind === 'model_changed') return answers[0]?.reported_model === notice.from
  if (notice.kind === 'prompt_cut')
    return answers.some(({ input_tokens, warnings }) => !warnings && (input_tokens ?? 0) > notice.read_tokens)
  // An ordinary call proves the key and the connection, but not all that a test asks for.
  return answers.length > 0 && !['invalid_request', 'empty_output'].includes(traitsOf(notice.error_code).category)
}
