import type { Protocol } from '#main/protocols/protocol.ts'

const VERSION = String.raw`/v\d+(?:(?:alpha|beta)\d*)?`
const ENDPOINT_PATH =
  /(?:\/chat(?:\/completions?)?|\/completions|\/responses|\/messages|\/embeddings|\/models(?:\/.+)?)$/

/** The Base URL that was probably meant, where this one leads nowhere. The host and the query always stay. */
export function mendBaseUrl(base_url: string, { base_version }: Pick<Protocol, 'base_version'>): string | undefined {
  const url = new URL(base_url)
  const typed = url.pathname.replace(/(?<!\/)\/+$/, '')
  let path = typed.replace(ENDPOINT_PATH, '').replace(new RegExp(`(${VERSION})(?:${VERSION})+$`), '$1')
  if (!base_version) path = path.replace(new RegExp(`${VERSION}$`), '')
  else if (path === typed && !new RegExp(`${VERSION}(/|$)`).test(path)) path += base_version
  return path === typed ? undefined : url.origin + path + url.search
}
