// Turns a tool's set-up into entries: names its models, settles their URLs and keys, and notes what is left out.
import { readBaseUrl, sameOrigin } from '#main/models/base-url.ts'
import { readUserFacts } from '#main/models/facts/user-facts.ts'
import { readName, stemOf } from '#main/models/names.ts'
import { PRESETS } from '#main/models/presets.ts'
import { isLoopback, isPrivate } from '#main/net/address.ts'
import { protocolOf } from '#main/protocols/table.ts'
import type { ModelbayError } from '#shared/errors.ts'
import type { JsonObject } from '#shared/json.ts'
import type { ToolFormat } from '#shared/transfer.ts'
import { accepts, optionsFromBody } from '../body-options.ts'
import {
  type Contents,
  fault,
  hostOf,
  labelOf,
  leftOut,
  MAX_ENTRIES,
  type ModelEntry,
  passes,
  type VariableUse,
} from '../contents.ts'
import { isPlaceholder, refusalOf } from './refusals.ts'
import { type Endpoint, GEMINI, MESSAGES, type Setup, skip, type ToolModel, type ToolRoute } from './setup.ts'
import { defined } from './values.ts'

const MAX_PATH_SHOWN = 92
const KEY_HEADER = /^authorization$|api-?key$/i

/** Tools keep more or less of a request's path in their URL. This is the part that Modelbay adds itself. */
const ADDED_PATHS: Record<string, RegExp> = {
  [MESSAGES]: /(?:\/v1)?(?:\/messages)?$/,
  [GEMINI]: /\/(v1(?:alpha|beta)?)(?:\/models(?:\/[^/]+)?)?$/,
}
const ADDED_OPENAI_PATH = /\/(?:chat\/completions|responses)$/

interface Account {
  url: string
  credentials: { keys: string[]; headers: Record<string, string>; no_key: boolean }
  variables: VariableUse[]
  notes: ModelbayError[]
}

export function toContents(format: ToolFormat, { endpoints, routes, roles, skipped }: Setup): Contents {
  if (endpoints.reduce((count, { models }) => count + (models.length || 1), 0) > MAX_ENTRIES)
    throw fault('path', 'too_many_entries', { max: MAX_ENTRIES })
  const contents = { format, providers: [], models: [], routes: [], roles: {}, skipped: [] } as Contents &
    Required<Pick<Contents, 'providers' | 'roles' | 'skipped'>>
  const names = new Map<ToolModel | ToolRoute, string>()
  /** A model that the file repeats, with the same settings and credentials, is brought once. */
  const namesByEntry = new Map<string, string>()
  const freeName = nameGiver(routes.map(({ name }) => name))

  function addModels(endpoint: Endpoint, account: Account): void {
    const { name: provider_name, price_multiplier } = endpoint
    const { variables } = account
    const key_variable = variables.find(({ is_set }) => !is_set)?.name
    for (const [index, model] of endpoint.models.entries()) {
      const { input, notes } = readModel(model, endpoint, account)
      const signature = JSON.stringify([input, key_variable])
      const known = namesByEntry.get(signature)
      const spare_name = stemOf(model.alias ?? `${provider_name ?? hostOf(account.url)}/${model.id}`)
      const name = known ?? freeName(stemOf(model.id), spare_name)
      names.set(model, name)
      if (known) continue
      namesByEntry.set(signature, name)
      const entry = { spare_name, provider_name, price_multiplier, key_variable, variables }
      contents.models.push({
        label: labelOf(name),
        read: () => ({ ...entry, input: { ...input, name }, notes: [...(index === 0 ? account.notes : []), ...notes] }),
      })
    }
  }

  /** An endpoint without models is imported for its key, so that models can then be picked from its list. */
  function addProvider({ name, api_protocol, price_multiplier }: Endpoint, account: Account): void {
    const { url, credentials, variables, notes } = account
    if (credentials.keys.length === 0 && !credentials.no_key) throw fault('', 'tool_provider_unused')
    const base_urls = { [api_protocol]: addressOf(api_protocol, url).base_url }
    contents.providers.push({
      label: labelOf(name, hostOf(url)),
      read: () => ({
        fields: { name: name ?? hostOf(url), base_urls, price_multiplier, no_key: credentials.no_key },
        given: { ...credentials, variables },
        notes: [...notes, fault('', 'tool_no_models')],
      }),
    })
  }

  for (const endpoint of endpoints) {
    try {
      const account = readAccount(endpoint)
      if (endpoint.models.length > 0) addModels(endpoint, account)
      else addProvider(endpoint, account)
    } catch (error) {
      contents.skipped.push(leftOut(labelOf(endpoint.name, labelOf(hostOf(endpoint.url?.value), format)), error))
    }
  }
  for (const route of routes) {
    const members = route.members.flatMap((model) => names.get(model) ?? [])
    if (members.length > 0) names.set(route, route.name)
    contents.routes.push({ label: route.name, name: route.name, members })
  }
  contents.roles = defined(Object.fromEntries(Object.entries(roles).map(([role, held]) => [role, names.get(held)])))
  contents.skipped.push(...skipped)
  if (endpoints.length + skipped.length === 0) contents.skipped.push(skip(format, 'tool_no_endpoint'))
  return contents
}

function nameGiver(reserved: string[]): (wanted: string, spare: string) => string {
  const taken = new Set(reserved)
  const lastNumbers = new Map<string, number>()
  return (wanted, spare) => {
    let name = !taken.has(wanted) && passes(() => readName(wanted)) ? wanted : spare
    let count = lastNumbers.get(spare) ?? 1
    while (taken.has(name)) name = `${spare}-${++count}`
    lastNumbers.set(spare, count)
    taken.add(name)
    return name
  }
}

function readAccount(endpoint: Endpoint): Account {
  const refusal = refusalOf(endpoint)
  if (refusal) throw refusal
  const unset = endpoint.url?.sources.find(({ is_set }) => !is_set)
  if (unset) throw fault('base_url', 'variable_needed', { variable: labelOf(unset.name) })
  if (!endpoint.url?.value) throw fault('base_url', 'tool_url_unknown')
  const url = readBaseUrl(endpoint.url.value)
  const { host, hostname } = new URL(url)

  const given = endpoint.keys.flatMap(({ value }) => value ?? [])
  const keys = given.filter((key) => !isPlaceholder(key))
  const headers = Object.entries(endpoint.headers).flatMap(([name, { value }]) =>
    value ? [[name, value] as const] : [],
  )
  const isNearby = isLoopback(hostname) || isPrivate(hostname) || /\.(?:local|internal|lan)$/.test(hostname)
  const no_key = endpoint.keys.length === 0 && (isNearby || headers.some(([name]) => KEY_HEADER.test(name)))
  const variables = [endpoint.url, ...endpoint.keys, ...Object.values(endpoint.headers)]
    .flatMap(({ sources }) => sources)
    .map((source) => ({ ...source, name: printable(source.name), host }))
  const notes = [...endpoint.notes]
  if (keys.length < given.length) notes.push(fault('keys', 'tool_key_placeholder'))
  if (variables.some(({ is_file, is_set }) => is_file && !is_set)) notes.push(fault('keys', 'tool_file_not_read'))
  return { url, credentials: { keys, headers: Object.fromEntries(headers), no_key }, variables, notes }
}

/** A long path loses its start, so that the file's own name is always seen. */
function printable(source: string): string {
  return labelOf(source.length > MAX_PATH_SHOWN ? `…${source.slice(-MAX_PATH_SHOWN)}` : source)
}

function addressOf(api_protocol: string, url: string): { base_url: string; api_version?: string } {
  const [, origin = '', typed = '', query = ''] = /^(.+?\/\/[^/?]+)([^?]*)(.*)$/.exec(url) ?? []
  const path = typed.replace(/(?<!\/)\/+$/, '')
  const added = (ADDED_PATHS[api_protocol] ?? ADDED_OPENAI_PATH).exec(path)
  const api_version = added?.[1] === 'v1beta' ? undefined : added?.[1]
  return { base_url: origin + path.slice(0, added?.index) + query, api_version }
}

/** A setting that would be refused is left out with a note, since the model works without it. */
function readModel(model: ToolModel, endpoint: Endpoint, account: Account): Pick<ModelEntry, 'input' | 'notes'> {
  const { id, api_protocol = endpoint.api_protocol, temperature, max_output_tokens } = model
  const protocol = protocolOf(api_protocol)
  const { base_url, api_version } = addressOf(api_protocol, account.url)
  const kind = /embed/i.test(id) && protocol.embeddings ? 'embedding' : 'chat'
  const { options: fromBody, refused } = optionsFromBody(protocol, model.body ?? {})
  const unread = [...(model.unread ?? []), ...refused]

  function keep(fields: JsonObject, isValid: (field: JsonObject) => boolean): JsonObject {
    const { valid = [], invalid = [] } = Object.groupBy(Object.entries(defined(fields)), ([name, value]) =>
      isValid({ [name]: value }) ? 'valid' : 'invalid',
    )
    unread.push(...invalid.map(([name]) => name))
    return Object.fromEntries(valid)
  }

  const stated = keep({ api_version, ...endpoint.options, ...fromBody, ...model.options }, (option) =>
    accepts(protocol, option),
  )
  const input = {
    kind,
    api_protocol,
    base_url,
    model: id,
    temperature,
    max_output_tokens,
    ...account.credentials,
    protocol_options: { ...vendorOptions(api_protocol, base_url), ...stated },
    user_facts: keep(model.facts ?? {}, (fact) => passes(() => readUserFacts(kind, {}, fact))),
  }
  const names = labelOf([...new Set(unread)].join(', '), '')
  return { input, notes: names ? [fault('', 'settings_left_out', { names })] : [] }
}

/** Only a hosted preset's, since any server may use a local port. */
function vendorOptions(api_protocol: string, url: string): JsonObject | undefined {
  return PRESETS.flatMap(({ local, endpoints }) => (local ? [] : endpoints)).find(
    (endpoint) => endpoint.api_protocol === api_protocol && sameOrigin(endpoint.base_url, url),
  )?.protocol_options
}
