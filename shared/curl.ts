import type { CapturedRequest } from './capture.ts'
import { parseJson } from './json.ts'
import { asciiJson, type ShellName, SHELLS } from './shells.ts'

export const HIDDEN = '[hidden]'
export const KEY_VARIABLE = 'API_KEY'

const KEY_HEADERS = new Set(['authorization', 'x-api-key', 'x-goog-api-key', 'api-key'])

/** A terminal would obey a control character in what is pasted. In JSON, a raw tab or line break is mere spacing. */
function pasteable(json: string): string {
  return json.replaceAll(/[\t\r\n]/g, ' ').replaceAll(/[\p{Cc}\p{Cf}\u2028\u2029]/gu, asciiJson)
}

/** A command that sends the request again, with its key from `variable`. Null unless all of a JSON body was kept. */
export function curlCommand(
  request: Omit<CapturedRequest, 'api_protocol'>,
  variable: string,
  shellName: ShellName = 'POSIX',
): string | null {
  const { url, headers, body } = request
  if (body.is_cut || parseJson(body.text) === undefined) return null
  const { word, continued, pipeToCurl, readVariable } = SHELLS[shellName]
  const printable = (text: string): string => word(text.replaceAll(/[^ -~]/g, '?'))
  const options = Object.entries(headers).flatMap(([name, value]) => {
    if (KEY_HEADERS.has(name))
      return `-H "${name}: ${name === 'authorization' ? 'Bearer ' : ''}${readVariable(variable)}"`
    return value.includes(HIDDEN) ? [] : `-H ${printable(`${name}: ${value}`)}`
  })
  const start = `${pipeToCurl(pasteable(body.text))} --globoff --no-buffer --url ${printable(url)}`
  return [start, ...options, "--data-binary '@-'"].join(continued)
}
