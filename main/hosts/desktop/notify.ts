import { Notification } from 'electron'
import { findProtocol } from '#main/protocols/table.ts'
import { HealthWording, placeOf } from '#shared/health-wording.ts'
import type { Alert } from '#shared/health.ts'
import { DEFAULT_WORKSPACE } from '#shared/models.ts'
import type { Settings } from '#shared/settings.ts'
import { showScreen } from './window.ts'
import { languageOf, wordsIn } from './words.ts'
import { joinSentences } from '#shared/sentences.ts'

/** Returns a function that closes it. Keep that function: a notification that is garbage-collected ignores clicks. */
export function notify(alert: Alert, settings: Settings): () => void {
  const word = new HealthWording(languageOf(settings), settings, (id) => findProtocol(id)?.label ?? id)
  const { message, remedy } = word.alert(alert)
  const title = wordsIn(settings.language).alerts[alert.kind]
  const notification = new Notification({
    title: alert.workspace === DEFAULT_WORKSPACE ? title : `${title} · ${alert.workspace}`,
    body: withoutMarkup(joinSentences(message, remedy)),
  })
  notification.on('click', () => void showScreen('in', encodeURIComponent(alert.workspace), ...placeOf(alert)))
  notification.show()
  return () => notification.close()
}

/** Linux desktops read tags in a notification's body. */
function withoutMarkup(text: string): string {
  return text.replaceAll('<', '‹').replaceAll('>', '›')
}
