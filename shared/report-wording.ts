// Puts report cards into words, so that the window, the saved page and the command line only have to lay them out.
import { checks as enChecks } from '#locales/en/checks/index.ts'
import en from '#locales/en/inspection.json' with { type: 'json' }
import { checks as zhChecks } from '#locales/zh-CN/checks/index.ts'
import zh from '#locales/zh-CN/inspection.json' with { type: 'json' }
import { AGENTS } from './agents.ts'
import { type CheckTexts, fill, wordSentence, wordValue } from './check-wording.ts'
import { isDemo } from './demo.ts'
import { formatDuration } from './duration.ts'
import { isFree } from './facts.ts'
import { CHECK_IDS, type CheckId, type Inspection, type Sentence, type Verdict } from './inspection.ts'
import { type Currency, moneyFormat } from './money.ts'
import { choiceAmong, dataOf, type Report, type ReportCard, standingOf, VERDICTS } from './report-card.ts'

type Key = keyof typeof en.report

/** A value to show. Its `verdict` gives it a mark, beside which `text` says the same in words. */
export interface Value {
  text: string
  verdict?: Verdict
  note?: string
}

export interface Figure extends Value {
  label: string
}

export interface Headline {
  verdict: Verdict
  title: string
  lines: string[]
}

export interface WordedFinding {
  id: CheckId
  verdict: Verdict
  title: string
  asks: string
  sentence: string
  claimed: string | null
  measured: string | null
  evidence: string[]
  /** Says when, for a finding that an earlier inspection made. */
  earlier: string | null
}

export interface RecallRow {
  tokens: string
  recalled: boolean[] | null
  outcome: string
}

export interface ComparedRow {
  label: string
  /** One for each report. */
  values: Value[]
}

const STANDING_VERDICTS = { faulty: 'fault', sound: 'ok', inconclusive: 'unknown' } as const

export class ReportWording {
  readonly language: string
  readonly #texts: Record<Key, string>
  readonly #checks: CheckTexts
  readonly #money: (usd: number) => string

  constructor(language: string, currency: Currency) {
    const isChinese = language === 'zh-CN'
    this.language = language
    this.#texts = isChinese ? zh.report : en.report
    this.#checks = isChinese ? zhChecks : enChecks
    this.#money = moneyFormat(currency, language)
  }

  say(key: Key, params?: Sentence['params']): string {
    return fill(this.#texts[key], params, this.language)
  }

  title(id: CheckId): string {
    return this.#checks[id].title
  }

  moment(iso: string): string {
    return new Date(iso).toLocaleString(this.language, { dateStyle: 'medium', timeStyle: 'short' })
  }

  /** What was asked for, and where. */
  endpoint({ model, host }: Inspection): string {
    return this.say('endpoint', { model, host: isDemo(`http://${host}`) ? this.say('demo') : host })
  }

  spent({ requests, cost_usd }: Inspection): string {
    const cost = cost_usd === null ? this.say('costUnknown') : this.#money(cost_usd)
    return this.say(requests === 1 ? 'spentOne' : 'spent', { requests, cost })
  }

  /** The verdict in a few words. */
  standing(card: ReportCard | null): Required<Omit<Value, 'note'>> {
    const standing = standingOf(card)
    if (card && standing !== 'outdated') return { verdict: STANDING_VERDICTS[card.standing], text: this.#found(card) }
    return { verdict: 'unknown', text: this.say(card ? 'outdated' : 'uninspected') }
  }

  headline(card: ReportCard): Headline {
    const titlesOf = (wanted: Verdict): string =>
      this.#list(card.findings.filter(({ verdict }) => verdict === wanted).map(({ id }) => this.title(id)))
    const { fault, unknown } = card.counts
    const lines = [
      fault > 0 && this.say('faultsIn', { checks: titlesOf('fault') }),
      card.standing === 'sound' &&
        (unknown > 0 ? this.say('openIn', { checks: titlesOf('unknown') }) : this.say('held')),
      card.standing === 'inconclusive' && this.say('fewAnswers'),
    ]
    return { verdict: STANDING_VERDICTS[card.standing], title: this.#found(card), lines: lines.filter(isText) }
  }

  /** Such as "2 faults · 12 passed · 1 not run". */
  tally({ counts, findings }: ReportCard): string {
    const notRun = CHECK_IDS.length - findings.length
    const counted = VERDICTS.filter((verdict) => counts[verdict] > 0).map((verdict) =>
      this.say(verdict === 'fault' && counts.fault === 1 ? 'count_faultOne' : `count_${verdict}`, {
        n: counts[verdict],
      }),
    )
    return [...counted, notRun > 0 && this.say('count_notRun', { n: notRun })].filter(isText).join(' · ')
  }

  findings({ findings, latest }: ReportCard): WordedFinding[] {
    return findings.map(({ id, verdict, sentence, claimed, measured, evidence, inspected_at }) => ({
      id,
      verdict,
      title: this.title(id),
      asks: this.#checks[id].asks,
      sentence: wordSentence(this.#checks, this.language, id, sentence),
      claimed: claimed === null ? null : wordValue(this.#checks, this.language, id, claimed),
      measured: measured === null ? null : wordValue(this.#checks, this.language, id, measured),
      evidence: evidence.map((line) => wordSentence(this.#checks, this.language, id, line)),
      earlier: inspected_at === latest.inspected_at ? null : this.say('earlier', { when: this.moment(inspected_at) }),
    }))
  }

  /** Shortest prompt first. */
  recall(card: ReportCard): RecallRow[] {
    return (dataOf(card, 'recall') ?? [])
      .toSorted((a, b) => a.tokens - b.tokens)
      .map(({ tokens, recalled }) => ({
        tokens: tokens.toLocaleString(this.language),
        recalled,
        outcome: recalled ? `${recalled.filter(Boolean).length}/${recalled.length}` : this.say('refused'),
      }))
  }

  speedAndPrice({ model, card }: Report): Figure[] {
    const { ttft_ms = null, tokens_per_second: rate = null, runs, failures = 0 } = dataOf(card, 'speed') ?? {}
    const unknown = this.say('unknown')
    return [
      { label: this.say('firstToken'), text: ttft_ms === null ? unknown : formatDuration(Math.max(1, ttft_ms)) },
      { label: this.say('rate'), text: rate === null ? unknown : this.say('perSecond', { n: roughly(rate) }) },
      { label: this.say('failures'), text: runs ? this.say('outOf', { n: failures, total: runs }) : unknown },
      { label: this.say('price'), ...this.#price({ model, card }) },
    ]
  }

  agents(card: ReportCard | null): Figure[] {
    const answers = dataOf(card, 'agents')
    return Object.entries(AGENTS).map(([id, { title }]) => {
      const verdict = answers?.[id] ?? 'unknown'
      return { label: title, verdict, text: this.say(`agent_${verdict}`) }
    })
  }

  /** Which to use, as far as the findings can say. */
  advice(reports: Report[]): Headline {
    const { sound, faulty, open, cheapest, fastest } = choiceAmong(reports)
    const names = (some: Report[]): Sentence['params'] => ({ names: this.#list(some.map(({ model }) => model.name)) })
    const lines = [
      cheapest && this.say('cheapest', names([cheapest])),
      fastest && this.say('fastest', names([fastest])),
      faulty.length > 0 && this.say('faultyOnes', names(faulty)),
      open.length > 0 && this.say('openOnes', names(open)),
    ].filter(isText)
    if (sound.length > 0) return { verdict: 'ok', title: this.say('soundOnes', names(sound)), lines }
    if (open.length > 0) return { verdict: 'unknown', title: this.say('noChoice'), lines }
    return { verdict: 'fault', title: this.say('allFaulty'), lines: [this.say('weighFaults')] }
  }

  /** The rows of a comparison, in titled groups. Checks in which any model has a fault come first. */
  comparison(reports: Report[]): { title: string; rows: ComparedRow[] }[] {
    // An older configuration's findings would be taken for the present one's.
    const current = reports.map(({ model, card }) => ({ model, card: card?.latest.is_current ? card : null }))
    const findings = current.map(({ card }) => (card ? this.findings(card) : []))
    const checks = CHECK_IDS.filter((id) => id !== 'speed').map((id) => ({
      label: this.title(id),
      values: findings.map((all) => this.#compared(all.find((finding) => finding.id === id))),
    }))
    const hasFault = ({ values }: ComparedRow): boolean => values.some(({ verdict }) => verdict === 'fault')
    return [
      { title: this.say('faults'), rows: checks.filter(hasFault) },
      { title: this.say('speedAndPrice'), rows: sideBySide(current.map((report) => this.speedAndPrice(report))) },
      { title: this.say('agents'), rows: sideBySide(current.map(({ card }) => this.agents(card))) },
      {
        title: this.say(checks.some(hasFault) ? 'otherChecks' : 'findings'),
        rows: checks.filter((row) => !hasFault(row)),
      },
    ].filter(({ rows }) => rows.length > 0)
  }

  #compared(finding?: WordedFinding): Value {
    if (!finding) return { text: this.say('notRun') }
    const { verdict, measured, sentence } = finding
    return { verdict, text: [this.say(verdict), measured].filter(isText).join(' · '), note: sentence }
  }

  #price({ model: { facts }, card }: Report): Value {
    if (!facts.price) return { text: this.say('unknown') }
    const { value, source } = facts.price
    if (isFree(value)) return { text: this.say('free') }
    const text = `${source === 'list_price' ? '≈ ' : ''}${this.#money(value.input)} / ${this.#money(value.output)}`
    const overbills = card?.findings.some(
      ({ id, verdict }) => verdict === 'fault' && (id === 'token_count' || id === 'hidden_prompt'),
    )
    return overbills ? { text, verdict: 'fault', note: this.say('overbills') } : { text, note: this.say('perMillion') }
  }

  #found({ standing, counts }: ReportCard): string {
    return this.say(counts.fault === 1 ? 'faultyOne' : standing, { n: counts.fault })
  }

  #list(items: string[]): string {
    return new Intl.ListFormat(this.language).format(items)
  }
}

const isText = (value: unknown): value is string => typeof value === 'string'

const roughly = (value: number): number => (value < 10 ? Number(value.toPrecision(2)) : Math.round(value))

function sideBySide(columns: Figure[][]): ComparedRow[] {
  return (columns[0] ?? []).map(({ label }, row) => ({ label, values: columns.flatMap((column) => column[row] ?? []) }))
}
