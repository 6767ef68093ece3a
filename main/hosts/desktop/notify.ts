import { Notification } from 'electron'
import type { Alert } from '#shared/health.ts'
import type { Settings } from '#shared/settings.ts'
import { showScreen } from './window.ts'
import { fill, wordsIn } from './words.ts'

/** A notification that is collected as garbage no longer answers a click, so the latest of each kind is kept. */
const shown = new Map<Alert['kind'], Notification>()

export function notify(alert: Alert, language: Settings['language']): void {
  const { title, body } = wordsIn(language).alerts[alert.kind]
  const params: Record<string, string> =
    alert.kind === 'retest_failed'
      ? { model_name: withoutMarkup(alert.model_name), error_code: alert.error_code }
      : { api_protocol: alert.api_protocol, endpoint_host: alert.endpoint_host }
  const notification = new Notification({ title, body: fill(body, params) })
  notification.on('click', () => void showScreen('activity'))
  notification.show()
  shown.set(alert.kind, notification)
}

/** Linux desktops read tags in a notification's body. */
function withoutMarkup(text: string): string {
  return text.replaceAll('<', '‹').replaceAll('>', '›')
}
