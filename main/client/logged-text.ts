// Text from callers and endpoints, made fit for the call log.
import { KEY_SHAPE, scrub } from '#main/log/scrub.ts'
import { EndpointError } from '#main/protocols/driver/endpoint-error.ts'
import { isWebPage, pageText } from '#main/protocols/reading/classify.ts'
import { string } from '#main/protocols/reading/loose.ts'
import type { ModelbayError } from '#shared/errors.ts'

export const MAX_NAME_LENGTH = 256

/** A vendor's key, or a gateway token. */
const SECRET = new RegExp(`${KEY_SHAPE.source}|\\bmb-[\\w-]{43}`, 'g')

export function hideKeys(text: string): string {
  return text.replace(SECRET, '[hidden]')
}

/** People paste keys into the wrong field. A long name is copied, since a slice would keep all of it in memory. */
export function loggedName(name: string): string {
  if (name.length <= MAX_NAME_LENGTH) return hideKeys(name)
  return Buffer.from(hideKeys(name.slice(0, 2 * MAX_NAME_LENGTH)).slice(0, MAX_NAME_LENGTH)).toString()
}

/** What the endpoint said, or the system where the connection failed. The driver has hidden only the key in use. */
export function endpointWords(error: ModelbayError, secrets?: readonly string[]): string | null {
  if (!(error instanceof EndpointError) || !error.debug?.said || error.code === 'MODEL_CANCELLED') return null
  const { said } = error.debug
  return hideKeys(scrub(isWebPage(said) ? pageText(string(error.body) || said) : said, secrets)) || null
}
