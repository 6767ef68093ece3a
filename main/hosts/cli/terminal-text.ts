// Names, ids and replies come from elsewhere. On a terminal they must stay text, and never become commands to it.
import { stripVTControlCharacters } from 'node:util'

const CONTROLS = /[^\P{Cc}\n\t]/gu

/** No control character survives, so an escape sequence split between two calls is harmless too. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text).replaceAll(CONTROLS, '')
}

export function plainLine(text: string): string {
  return plainText(text).replaceAll(/[\n\t]/g, ' ')
}

/**
 * Escapes control characters instead of removing them. `JSON.stringify` leaves the 8-bit controls raw, and some
 * terminals obey those.
 */
export function plainJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replaceAll(
    CONTROLS,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
}
