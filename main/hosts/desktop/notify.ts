import { Notification } from 'electron'
import type { Alert } from '#shared/health.ts'
import { DOLLARS, moneyFormat } from '#shared/money.ts'
import type { Settings } from '#shared/settings.ts'
import { showScreen } from './window.ts'
import { fill, wordsIn } from './words.ts'

/** A notification that is collected as garbage no longer answers a click, so the latest of each kind is kept. */
const shown = new Map<Alert['kind'], Notification>()

export function notify(alert: Alert, language: Settings['language']): void {
  const { title, body } = wordsIn(language).alerts[alert.kind]
  const notification = new Notification({ title, body: fill(body, paramsOf(alert)) })
  notification.on('click', () => void showScreen(alert.kind === 'budget' ? 'gateway' : 'activity'))
  notification.show()
  shown.set(alert.kind, notification)
}

function paramsOf(alert: Alert): Record<string, string> {
  if (alert.kind === 'retest_failed')
    return { model_name: withoutMarkup(alert.model_name), error_code: alert.error_code }
  if (alert.kind === 'model_changed')
    return { model_name: withoutMarkup(alert.model_name), from: withoutMarkup(alert.from), to: withoutMarkup(alert.to) }
  if (alert.kind === 'prompt_cut')
    return { model_name: withoutMarkup(alert.model_name), tokens: String(alert.read_tokens) }
  if (alert.kind !== 'budget') return { api_protocol: alert.api_protocol, endpoint_host: alert.endpoint_host }
  const dollars = (usd: number): string => withoutMarkup(moneyFormat(DOLLARS)(usd))
  return { token: alert.token, spent: dollars(alert.spent_usd), budget: dollars(alert.budget.usd) }
}

/** Linux desktops read tags in a notification's body. */
function withoutMarkup(text: string): string {
  return text.replaceAll('<', '‹').replaceAll('>', '›')
}
