// Puts health and alerts into words, so that the window, the command line and notifications say the same.
import enBudgets from '#locales/en/budgets.json' with { type: 'json' }
import enErrors from '#locales/en/errors.json' with { type: 'json' }
import en from '#locales/en/health.json' with { type: 'json' }
import zhBudgets from '#locales/zh-CN/budgets.json' with { type: 'json' }
import zhErrors from '#locales/zh-CN/errors.json' with { type: 'json' }
import zh from '#locales/zh-CN/health.json' with { type: 'json' }
import { fill } from './check-wording.ts'
import { formatDuration } from './duration.ts'
import type { ErrorCode } from './error-codes.ts'
import type { Alert, Breach, Condition, Failures } from './health.ts'
import { type Currency, moneyFormat } from './money.ts'
import { joinSentences } from './sentences.ts'

const MOST_NAMED = 3

export interface Worded {
  message: string
  /** Empty where nothing is wrong. */
  remedy: string
}

export class HealthWording {
  readonly #language: string
  readonly #texts: typeof en & { errors: typeof enErrors; budget: typeof enBudgets.alert }
  readonly #currency: Currency
  readonly #protocolLabel: (api_protocol: string) => string

  constructor(language: string, currency: Currency, protocolLabel: (api_protocol: string) => string) {
    this.#language = language
    this.#texts =
      language === 'zh-CN'
        ? { ...zh, errors: zhErrors, budget: zhBudgets.alert }
        : { ...en, errors: enErrors, budget: enBudgets.alert }
    this.#currency = currency
    this.#protocolLabel = protocolLabel
  }

  /** With the day, unless that is today. */
  time(iso: string): string {
    const date = new Date(iso)
    const day = date.toDateString() === new Date().toDateString() ? {} : ({ month: 'short', day: 'numeric' } as const)
    return date.toLocaleString(this.#language, { ...day, hour: '2-digit', minute: '2-digit', hourCycle: 'h23' })
  }

  condition({
    name,
    calls,
    failures,
    failing_models = [],
  }: Condition & { name: string; failing_models?: string[] }): Worded {
    const texts = this.#texts.condition
    const fine = [texts.unknown, texts.answeredOne][calls] ?? texts.answered
    const { message, remedy } = failures
      ? this.#failures(calls === 1 ? texts.failedOne : texts.failed, failures, { name })
      : { message: this.#fill(fine, { name, calls }), remedy: '' }
    if (failing_models.length === 0) return { message, remedy }
    const failing = this.#fill(texts.failingModels, { names: this.#names(failing_models) })
    return { message: joinSentences(message, failing), remedy }
  }

  breach({ rule, measured, threshold }: Breach): string {
    const show = (value: number): string => {
      if (rule === 'latency' || rule === 'first_token') return formatDuration(value)
      // One failure in a million must not round to a perfect score.
      return `${Number(((value < 1 ? Math.min(value, 0.9999) : value) * 100).toFixed(2))}%`
    }
    return this.#fill(this.#texts.breach[rule], { measured: show(measured), threshold: show(threshold) })
  }

  alert(alert: Alert): Worded {
    const { alert: texts, condition, budget } = this.#texts
    switch (alert.kind) {
      case 'model_failing':
        return this.#failures(condition.failed, alert, { name: alert.model_name })
      case 'provider_failing': {
        const { provider: name, models } = alert
        return this.#failures(texts.provider_failing, alert, { name, count: models.length, names: this.#names(models) })
      }
      case 'retest_failed':
        return this.#withCause(texts.retest_failed, alert.error_code, { name: alert.model_name })
      case 'suite_regressed': {
        const params = { name: alert.model_name, suite: alert.suite_name, count: alert.cases.length }
        const text = params.count === 1 ? texts.suite_regressed_single : texts.suite_regressed
        return { message: this.#fill(text, params), remedy: texts.suite_regressed_hint }
      }
      case 'suite_refused':
        return {
          message: this.#fill(texts.suite_refused, { name: alert.model_name, suite: alert.suite_name }),
          remedy: texts.suite_refused_hint,
        }
      case 'model_changed':
        return {
          message: this.#fill(texts.model_changed, { name: alert.model_name, to: alert.to }),
          remedy: this.#fill(texts.model_changed_hint, { from: alert.from }),
        }
      case 'prompt_cut':
        return {
          message: this.#fill(texts.prompt_cut, { name: alert.model_name, tokens: alert.read_tokens }),
          remedy: texts.remedy[alert.server ?? 'other'],
        }
      case 'budget': {
        const money = moneyFormat(this.#currency, this.#language)
        const params = { name: alert.token, spent: money(alert.spent_usd), budget: money(alert.budget.usd) }
        return { message: this.#fill(budget[alert.budget.per], params), remedy: budget.hint }
      }
      default: {
        const place = { protocol: this.#protocolLabel(alert.api_protocol), host: alert.endpoint_host }
        const why = alert.breaches.slice(0, 1).map((breach) => this.breach(breach))
        return {
          message: this.#fill(texts[alert.kind], place),
          remedy: joinSentences(...why, texts[`${alert.kind}_hint`]),
        }
      }
    }
  }

  #failures(text: string, { failed, calls, since, error_code }: Failures, params: Params): Worded {
    return this.#withCause(text, error_code, { ...params, failed, calls, since: this.time(since) })
  }

  /** Common errors have texts written for repeated failures. The others use the error's own message and hint. */
  #withCause(text: string, code: ErrorCode, params: Params): Worded {
    const { errors, cause: causes, remedy: remedies } = this.#texts
    const wordsFor = (table: Partial<Record<ErrorCode, string>>): string | undefined => table[code]
    const { message, hint } = errors[code]
    const cause =
      wordsFor(causes) ?? message.replace(/^[A-Z](?=[a-z ])/, (first) => first.toLowerCase()).replace(/[.。]$/, '')
    return { message: this.#fill(text, { ...params, cause }), remedy: wordsFor(remedies) ?? hint }
  }

  #names(all: string[]): string {
    const names = all.slice(0, MOST_NAMED).join(this.#language === 'zh-CN' ? '、' : ', ')
    const more = all.length - MOST_NAMED
    return more > 0 ? this.#fill(this.#texts.condition.andMore, { names, more }) : names
  }

  #fill(text: string, params: Params): string {
    return fill(text, params, this.#language)
  }
}

type Params = Record<string, string | number>

/** Where an alert's subject is in the window. */
export function placeOf(alert: Alert): string[] {
  if (alert.kind === 'budget') return ['gateway']
  if (alert.kind === 'provider_failing') return ['providers', 'show', alert.provider_id]
  if ('breaches' in alert) return ['activity', 'health']
  if ('suite_id' in alert) return ['suites', 'show', alert.suite_id]
  if (alert.model_id === null) return ['models']
  return ['models', alert.kind === 'model_changed' || alert.kind === 'prompt_cut' ? 'inspect' : 'show', alert.model_id]
}
