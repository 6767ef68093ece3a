import { type Inspection, type InspectionPlan, MAX_UNPRICED_INPUT_TOKENS, type Verdict } from '#shared/inspection.ts'
import { type Currency, moneyFormat } from '#shared/money.ts'
import { cardOf, type Report } from '#shared/report-card.ts'
import { ReportWording, type WordedFinding } from '#shared/report-wording.ts'
import { table } from './table.ts'
import { plainLine } from './terminal-text.ts'
import { counted } from './words.ts'

const MARKS: Record<Verdict, string> = { ok: '✓', fault: '✗', unsupported: '–', unknown: '?' }
const COLUMNS = 80

const number = (value: number): string => value.toLocaleString('en')

/** Breaks at spaces. Later lines are indented as far as `lead`, so an endpoint's words cannot pass for a finding. */
function wrap(text: string, lead = ''): string {
  const room = COLUMNS - lead.length
  const lines = plainLine(text).match(new RegExp(`\\S.{0,${room - 1}}(?= |$)|\\S{${room}}`, 'gu')) ?? []
  return lead + lines.map((line) => line.trimEnd()).join(`\n${' '.repeat(lead.length)}`)
}

export function describePlan(plan: InspectionPlan, currency: Currency, byCheck: boolean): string {
  const money = moneyFormat(currency)
  const size = `${counted(plan.checks.length, 'check')}, about ${counted(plan.requests, 'request')} and ${number(plan.input_tokens)} input tokens`
  const cost =
    plan.cost_usd === null
      ? `Its price is unknown, so the inspection sends at most ${number(MAX_UNPRICED_INPUT_TOKENS)} input tokens.`
      : `That costs about ${money(plan.cost_usd)}, and it stops at ${money(plan.max_cost_usd)}.`
  const remedy = plan.cost_usd === null ? 'Give the model a --price' : 'Raise --max-cost'
  const rows = plan.checks.map(({ id, requests, input_tokens, cost_usd }) => [
    id,
    number(requests),
    number(input_tokens),
    cost_usd === null ? 'unknown' : money(cost_usd),
  ])
  return [
    wrap(`${plan.model_name}: ${size}.`),
    cost,
    plan.is_over_cap && `That is not enough for all the checks. ${remedy} to run them all.`,
    byCheck && `\n${table([['CHECK', 'REQUESTS', 'INPUT TOKENS', 'COST'], ...rows])}`,
  ]
    .filter(Boolean)
    .join('\n')
}

/** Evidence is shown only for what did not go well. */
function describeFinding({ id, verdict, sentence, claimed, measured, evidence }: WordedFinding): string {
  const values = [claimed && `claimed ${claimed}`, measured && `measured ${measured}`].filter(Boolean).join(', ')
  return [
    wrap(`${verdict}${values && `: ${values}`}`, `${MARKS[verdict]} ${id.padEnd(15)}`),
    wrap(sentence, '    '),
    ...(verdict === 'ok' ? [] : evidence.map((line) => wrap(line, '    · '))),
  ].join('\n')
}

/** The findings of this run and, for several models, a recommendation. */
export function describeInspections(
  runs: { model: Report['model']; inspection: Inspection }[],
  currency: Currency,
): string {
  const words = new ReportWording('en', currency)
  const reports = runs.map(({ model, inspection }) => ({
    model,
    card: cardOf([{ ...inspection, is_current: true, security_revision: 0 }]),
  }))
  const paragraphs = reports.flatMap(({ model, card }) => {
    if (!card) return []
    const { latest } = card
    const found = `${words.headline(card).title}${latest.is_stopped ? ' (stopped early)' : ''}`
    return [
      wrap(`${model.name} (${words.endpoint(latest)})`),
      words.findings(card).map(describeFinding).join('\n'),
      `${wrap(`${found}: ${words.tally(card)}.`)}\nIt used ${words.spent(latest)}.`,
    ]
  })
  const { title, lines } = words.advice(reports)
  const hasFault = reports.some(({ card }) => card?.standing === 'faulty')
  return [
    ...paragraphs,
    reports.length > 1 && wrap([`${title}.`, ...lines].join(' ')),
    hasFault && wrap(words.say('caution')),
  ]
    .filter(Boolean)
    .join('\n\n')
}
