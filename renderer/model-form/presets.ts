import type { Preset, PresetEndpoint, ProtocolInfo } from '#shared/catalog.ts'

export interface HeaderRow {
  name: string
  /** Blank keeps the value of a stored header. */
  value: string
  stored: boolean
}

/** The form's fields that a preset fills in. */
interface PresetFields {
  base_url: string
  headers: HeaderRow[]
}

export function endpointsOf(preset: Preset | undefined, protocolId: string): PresetEndpoint[] {
  return preset?.endpoints.filter(({ api_protocol }) => api_protocol === protocolId) ?? []
}

const hasUrl = ({ endpoints }: Preset, url?: string): boolean => endpoints.some(({ base_url }) => base_url === url)

export function presetAt<Offered extends Preset>(presets: Offered[], url?: string): Offered | undefined {
  return presets.find((preset) => hasUrl(preset, url))
}

export function placeholderIn(url: string): string | undefined {
  return /<[\w-]+>/.exec(url)?.[0]
}

export function headerRowsOf(endpoint?: PresetEndpoint): HeaderRow[] {
  return Object.entries(endpoint?.headers ?? {}).map(([name, value]) => ({ name, value, stored: false }))
}

/** After a change of protocol, what the preset filled in follows, and what the user typed stays. */
export function followProtocol(preset: Preset, values: PresetFields & { api_protocol: string }): PresetFields {
  const offered = endpointsOf(preset, values.api_protocol)
  // A key often belongs to one region, so the same host is preferred.
  const hostOf = (url: string): string | undefined => url.split('/')[2]
  const endpoint = offered.find(({ base_url }) => hostOf(base_url) === hostOf(values.base_url)) ?? offered[0]
  if (!endpoint) return values

  const isTyped = values.base_url.trim() !== '' && !hasUrl(preset, values.base_url)
  const own = values.headers.filter(
    ({ name, value }) => !preset.endpoints.some(({ headers }) => headers?.[name] === value),
  )
  const isFree = ({ name }: HeaderRow): boolean => !own.some((row) => row.name.toLowerCase() === name.toLowerCase())
  return {
    base_url: isTyped ? values.base_url : endpoint.base_url,
    headers: [...own, ...headerRowsOf(endpoint).filter(isFree)],
  }
}

const LOCAL_ORIGIN = 'http://127.0.0.1:11434'

/** What an empty Base URL field shows. */
export function exampleUrl({ example_base_url }: ProtocolInfo, source?: string): string {
  return source === 'local'
    ? example_base_url.replace(new URL(example_base_url).origin, LOCAL_ORIGIN)
    : example_base_url
}
