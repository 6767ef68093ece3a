// The environment variables that stand for a provider's keys and header values in a Modelbay export.
//
// Each name holds a hash of the provider's name and origin, and an import reads only names that hold the right one. So
// a file cannot read any other variable, and a URL that is changed in the file does not take the key with it.
import { createHash } from 'node:crypto'
import { sameOrigin } from '#main/models/base-url.ts'
import { type Environment, readVariable } from '#main/models/key-variable.ts'
import { PRESETS } from '#main/models/presets.ts'
import type { Provider } from '#main/store/schema.ts'
import { usualUrl } from '#main/store/tables/providers.ts'
import type { ModelbayError } from '#shared/errors.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import { fault, labelOf, listAt, type VariableUse } from './contents.ts'

/** 62 bits, so that nobody can search for another origin with the same hash. */
const HASH_LENGTH = 12
const MAX_NAME_PART = 32

type Identity = Pick<Provider, 'name' | 'base_urls'>

/** Joins the ASCII letters and digits of `parts` as the name of a variable. */
function variableName(...parts: string[]): string {
  return (parts.join(' ').match(/[a-z\d]+/gi) ?? []).join('_').toUpperCase()
}

function prefixOf(provider: Identity): string {
  const hex = createHash('sha256')
    .update(`${provider.name}\n${new URL(usualUrl(provider)).origin}`)
    .digest('hex')
  const hash = BigInt(`0x${hex}`).toString(36).slice(-HASH_LENGTH)
  return `${variableName('MODELBAY', provider.name.slice(0, MAX_NAME_PART), hash)}_`
}

/** A provider that still waits for a key gets one variable, so that an import can fill it too. */
export function nameVariables(provider: Provider): {
  key_variables?: string[]
  header_variables?: Record<string, string>
} {
  const { key_status, key_hints, header_names } = provider
  const prefix = prefixOf(provider)
  const keyCount = key_status === 'missing' ? 1 : key_hints.length
  const keys = Array.from({ length: keyCount }, (_, index) => `${prefix}KEY${index > 0 ? `_${index + 1}` : ''}`)
  // `x-team` and `x_team` are different headers, and the second's variable is numbered.
  const headers = [...Map.groupBy(header_names, (header) => variableName(header)).values()].flatMap((alike) =>
    alike.map(
      (header, index) => [header, prefix + variableName(header, 'HEADER', index > 0 ? `${index + 1}` : '')] as const,
    ),
  )
  return {
    key_variables: keys.length > 0 ? keys : undefined,
    header_variables: headers.length > 0 ? Object.fromEntries(headers) : undefined,
  }
}

interface Filled {
  keys: string[]
  headers: Record<string, string>
  variables: VariableUse[]
  notes: ModelbayError[]
}

/** Reads the variables that a provider's entry names. One that it may not name gets a note instead. */
export function readVariables(provider: Identity, entry: JsonObject, env: Environment): Filled {
  const [url, prefix] = [usualUrl(provider), prefixOf(provider)]
  const { host } = new URL(url)
  const filled: Filled = { keys: [], headers: {}, variables: [], notes: [] }

  function read(field: string, name: unknown): string | undefined {
    if (typeof name !== 'string') throw fault(field, 'field_wrong_type')
    if (!name.startsWith(prefix) && !isVendorsOwn(name, url)) {
      filled.notes.push(fault(field, 'variable_not_allowed', { variable: labelOf(name), host, prefix }))
      return undefined
    }
    const value = readVariable(env, name)
    filled.variables.push({ name: labelOf(name), host, is_set: value !== undefined })
    return value
  }

  const headers = entry.header_variables ?? {}
  if (!isObject(headers)) throw fault('header_variables', 'mapping_expected')
  filled.keys = listAt('key_variables', entry.key_variables).flatMap((name) => read('key_variables', name) ?? [])
  for (const [header, name] of Object.entries(headers)) {
    const value = read('header_variables', name)
    if (value !== undefined) filled.headers[header] = value
  }
  return filled
}

/** Such as `OPENAI_API_KEY` at OpenAI's own origin. */
export function isVendorsOwn(variable: string, url: string): boolean {
  return PRESETS.some(
    ({ key_variable, endpoints }) =>
      key_variable === variable && endpoints.some(({ base_url }) => sameOrigin(base_url, url)),
  )
}
