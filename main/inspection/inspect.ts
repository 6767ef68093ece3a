// Runs the checks on one model. It is loaded only when an inspection is planned or run.
import { randomUUID } from 'node:crypto'
import { checks as texts } from '#locales/en/checks/index.ts'
import { costOf } from '#main/pricing/cost.ts'
import { wordSentence } from '#shared/check-wording.ts'
import { asModelbayError } from '#shared/errors.ts'
import type { StatedFacts } from '#shared/facts.ts'
import {
  CHECK_IDS,
  type CheckId,
  DEFAULT_MAX_COST_USD,
  type Estimate,
  type Finding,
  type Inspection,
  type InspectionPlan,
  type InspectionProgress,
  type InspectionSettings,
  MAX_UNPRICED_INPUT_TOKENS,
} from '#shared/inspection.ts'
import { Allowance, Unaffordable } from './allowance.ts'
import type { MeasuredWindow, Outcome } from './check.ts'
import { CHECKS } from './checks/table.ts'
import { failureOf, say } from './evidence.ts'
import { Session, type SessionParts, type Subject } from './session.ts'

export interface RunSettings extends InspectionSettings {
  signal: AbortSignal
  /** How long the endpoint may be silent. */
  timeout_ms?: number
  onProgress(progress: InspectionProgress): void
  /** A check has failed in a way that is not the endpoint's doing. */
  onBug(cause: unknown): void
}

/** The long prompts come last, so that the cap cuts them short rather than the cheap checks. */
export function checksOf({ only }: InspectionSettings): CheckId[] {
  const chosen = CHECK_IDS.filter((id) => only?.includes(id) ?? true)
  return [...chosen.filter((id) => id !== 'context'), ...chosen.filter((id) => id === 'context')]
}

export function planOf(subject: Subject, settings: InspectionSettings): InspectionPlan {
  const { id: model_id, name: model_name, facts } = subject.snapshot
  const price = facts.price?.value
  const checks = checksOf(settings).map((id) => {
    const estimate = CHECKS[id].estimate(subject)
    // Each request is priced apart, since a long one may fall in a dearer tier.
    const each = {
      input_tokens: estimate.input_tokens / estimate.requests,
      output_tokens: estimate.output_tokens / estimate.requests,
    }
    return { id, ...estimate, cost_usd: price ? costOf(price, each) * estimate.requests : null }
  })
  const sum = (field: keyof Estimate | 'cost_usd'): number =>
    checks.reduce((total, check) => total + (check[field] ?? 0), 0)
  const max_cost_usd = settings.max_cost ?? DEFAULT_MAX_COST_USD
  return {
    model_id,
    model_name,
    checks,
    requests: sum('requests'),
    input_tokens: sum('input_tokens'),
    output_tokens: sum('output_tokens'),
    cost_usd: price ? sum('cost_usd') : null,
    max_cost_usd,
    is_over_cap: price ? sum('cost_usd') > max_cost_usd : sum('input_tokens') > MAX_UNPRICED_INPUT_TOKENS,
  }
}

/** A stopped inspection has the findings that it reached. */
export async function inspect(
  parts: SessionParts,
  subject: Subject,
  settings: RunSettings,
): Promise<{ inspection: Inspection; facts: StatedFacts; window?: MeasuredWindow }> {
  const { snapshot } = subject
  const { signal, timeout_ms, max_cost = DEFAULT_MAX_COST_USD } = settings
  const inspected_at = new Date().toISOString()
  const allowance = new Allowance(snapshot.facts.price?.value, max_cost)
  const session = new Session(parts, subject, allowance, signal, timeout_ms)
  const checks = checksOf(settings)
  const findings: Finding[] = []
  const facts: StatedFacts = {}
  let window: MeasuredWindow | undefined
  const report = (running: CheckId | null): void =>
    settings.onProgress({ checks, running, findings: [...findings], cost_usd: allowance.cost_usd })

  for (const id of checks) {
    report(id)
    const outcome = await CHECKS[id].run(session).catch((thrown: unknown) => unknownAfter(thrown, settings))
    // A check may have taken the stop for the endpoint's failure.
    if (signal.aborted) break
    findings.push(findingOf(id, outcome))
    Object.assign(facts, outcome.facts)
    window ??= outcome.window
  }
  report(null)
  const inspection: Inspection = {
    id: randomUUID(),
    model_id: snapshot.id,
    model_name: snapshot.name,
    model: snapshot.model,
    api_protocol: snapshot.api_protocol,
    host: snapshot.host,
    inspected_at,
    is_stopped: findings.length < checks.length,
    cost_usd: allowance.cost_usd,
    requests: allowance.requests,
    input_tokens: allowance.input_tokens,
    findings: findings.toSorted((a, b) => CHECK_IDS.indexOf(a.id) - CHECK_IDS.indexOf(b.id)),
  }
  return { inspection, facts, window }
}

function unknownAfter(thrown: unknown, settings: RunSettings): Outcome {
  if (thrown instanceof Unaffordable) return { verdict: 'unknown', sentence: say('unaffordable') }
  const error = asModelbayError(thrown)
  if (error.code === 'INTERNAL_ERROR' && !settings.signal.aborted) settings.onBug(error.cause)
  const key = { MODEL_RATE_LIMITED: 'rate_limited', MODEL_TIMEOUT: 'timed_out' }[error.code as string] ?? 'failed'
  return { verdict: 'unknown', sentence: say(key), evidence: [failureOf(error)] }
}

function findingOf(id: CheckId, outcome: Outcome): Finding {
  const { verdict, claimed = null, measured = null, sentence, evidence = [], data } = outcome
  return { id, verdict, claimed, measured, summary: wordSentence(texts, 'en', id, sentence), sentence, evidence, data }
}
