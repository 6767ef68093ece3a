import { checks as texts } from '#locales/en/checks/index.ts'
import { wordSentence } from '#shared/check-wording.ts'
import { type Inspection, type InspectionPlan, MAX_UNPRICED_INPUT_TOKENS, type Verdict } from '#shared/inspection.ts'
import { type Currency, moneyFormat } from '#shared/money.ts'
import { table } from './table.ts'
import { counted } from './words.ts'

const MARKS: Record<Verdict, string> = {
  ok: '✓ ok',
  fault: '✗ fault',
  unsupported: '– unsupported',
  unknown: '? unknown',
}

const number = (value: number): string => value.toLocaleString('en')

export function describePlan(plan: InspectionPlan, currency: Currency, byCheck: boolean): string {
  const money = moneyFormat(currency)
  const size = `${counted(plan.checks.length, 'check')}, about ${counted(plan.requests, 'request')} and ${number(plan.input_tokens)} input tokens`
  const cost =
    plan.cost_usd === null
      ? `Its price is unknown, so it gets at most ${number(MAX_UNPRICED_INPUT_TOKENS)} input tokens.`
      : `That costs about ${money(plan.cost_usd)}, and it stops at ${money(plan.max_cost_usd)}.`
  const remedy = plan.cost_usd === null ? 'Give the model a --price' : 'Raise --max-cost'
  const rows = plan.checks.map(({ id, requests, input_tokens, cost_usd }) => [
    id,
    number(requests),
    number(input_tokens),
    cost_usd === null ? 'unknown' : money(cost_usd),
  ])
  return [
    `${plan.model_name}: ${size}. ${cost}`,
    plan.is_over_cap && `That will not cover all of it. ${remedy} to go further.`,
    byCheck && table([['CHECK', 'REQUESTS', 'INPUT TOKENS', 'COST'], ...rows]),
  ]
    .filter(Boolean)
    .join('\n')
}

/** Evidence is shown only for what did not go well. */
export function describeInspection(inspection: Inspection, currency: Currency): string {
  const { model_name, model, host, findings, cost_usd, requests, is_stopped } = inspection
  const rows = findings.flatMap(({ id, verdict, summary, evidence }) => [
    [`  ${MARKS[verdict]}`, id, summary],
    ...(verdict === 'ok' ? [] : evidence.map((line) => ['', '', `  ${wordSentence(texts, 'en', id, line)}`])),
  ])
  const faults = findings.filter(({ verdict }) => verdict === 'fault').length
  const cost = cost_usd === null ? 'at an unknown cost' : `for ${moneyFormat(currency)(cost_usd)}`
  const tally = `${is_stopped ? 'Stopped, with' : 'Found'} ${faults === 0 ? 'no fault' : counted(faults, 'fault')} in ${counted(findings.length, 'check')}, with ${counted(requests, 'request')} ${cost}.`
  const caution = faults > 0 ? ' A fault is evidence, not proof.' : ''
  return [`${model_name} (${model} at ${host})`, table(rows), tally + caution].filter(Boolean).join('\n')
}
