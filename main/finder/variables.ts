// Keys in the presets' variables, each with the host that the user's environment sends it to.
import { readBaseUrl, sameOrigin } from '#main/models/base-url.ts'
import { type Environment, readVariable } from '#main/models/key-variable.ts'
import { PRESETS } from '#main/models/presets.ts'
import { fault, hostOf, leftOut } from '#main/transfer/contents.ts'
import { isPlaceholder, refusalOf } from '#main/transfer/tools/refusals.ts'
import type { Preset, PresetEndpoint } from '#shared/catalog.ts'
import type { ModelbayError } from '#shared/errors.ts'
import type { Discovery, Discoveries } from './discovery.ts'

const CHAT = 'openai_chat_completions'
const URL_SUFFIXES = ['_BASE_URL', '_API_BASE', '_API_BASE_URL', '_API_URL', '_API_HOST', '_ENDPOINT']
const BEARER_TOKEN = 'ANTHROPIC_AUTH_TOKEN'

const prefixOf = (key_variable: string): string => key_variable.replace(/_(?:API_KEY|AUTH_TOKEN)$/, '')

/** The variable that points a vendor's own tools somewhere else, if it is set. */
function urlVariableFor(key_variable: string, env: Environment): string | undefined {
  const prefix = prefixOf(key_variable)
  return [prefix, `GOOGLE_${prefix}`]
    .flatMap((start) => URL_SUFFIXES.map((suffix) => start + suffix))
    .find((name) => readVariable(env, name))
}

export function readKeyVariables(env: Environment): Discoveries & { redirected: Redirected[] } {
  const found: ReturnType<typeof readKeyVariables> = { discoveries: [], skipped: [], notes: [], redirected: [] }
  const presetsOf = Map.groupBy(PRESETS, ({ key_variable }) => key_variable ?? '')
  presetsOf.set(BEARER_TOKEN, presetsOf.get('ANTHROPIC_API_KEY') ?? [])
  for (const [variable, presets] of presetsOf) {
    const key = readVariable(env, variable)?.trim()
    if (!key) continue
    const urlVariable = urlVariableFor(variable, env)
    const url = urlVariable && readVariable(env, urlVariable)?.trim()
    const places = url ? placeAt(url, presets) : usualPlaces(presets)
    if (url) found.redirected.push({ key, url })
    // Such a token is for a relay, so without a URL nothing says where it belongs.
    else if (variable === BEARER_TOKEN) continue
    // A server that takes any key is often given a placeholder on purpose.
    const refusal = !url && isPlaceholder(key) ? fault('', 'found_placeholder') : refusalFor(key, places)
    if (refusal) {
      found.skipped.push(leftOut(variable, refusal))
      continue
    }
    const model = readVariable(env, `${prefixOf(variable)}_MODEL`)?.trim()
    for (const [position, { name, endpoint }] of places.entries()) {
      try {
        const connection = {
          api_protocol: endpoint.api_protocol,
          base_url: readBaseUrl(endpoint.base_url),
          protocol_options: {
            ...endpoint.protocol_options,
            ...(variable === BEARER_TOKEN && { auth_header: 'bearer' }),
          },
        }
        // Claude Code's words for a tier, such as `sonnet`, are no model's id.
        const named = model && !/^[a-z]+(?:\[1m])?$/.test(model) ? [model.replace(/\[1m]$/, '')] : []
        found.discoveries.push({
          source: { kind: 'variable', title: variable },
          name,
          connection,
          key_status: 'set',
          credentials: { keys: [key], headers: {} },
          variables: [variable],
          models: named.map((id) => ({ ...connection, name: id, model: id })),
          guess: url ? undefined : position === 0 ? 'usual' : 'other',
        })
      } catch (error) {
        found.skipped.push(leftOut(urlVariable ?? variable, error))
      }
    }
  }
  return found
}

/** A key that the environment sends to `url`, even if that cannot be used. */
export interface Redirected {
  key: string
  url: string
}

interface Place {
  name: Discovery['name']
  endpoint: PresetEndpoint
}

/** What is never taken from a tool's file is not taken from a variable either. */
function refusalFor(key: string, [place]: Place[]): ModelbayError | undefined {
  if (!place) return undefined
  const { api_protocol, base_url } = place.endpoint
  const [url, keys] = [{ value: base_url, sources: [] }, [{ value: key, sources: [] }]]
  return refusalOf({ api_protocol, url, keys, headers: {}, models: [], notes: [] })
}

/** One for each host, since some vendors have two that share a variable and not their keys. */
function usualPlaces(presets: Preset[]): Place[] {
  const places = presets.flatMap(({ id, endpoints }) => endpoints.map((endpoint) => ({ name: id, endpoint })))
  return places.filter(
    (place) => place === places.find(({ endpoint }) => sameOrigin(endpoint.base_url, place.endpoint.base_url)),
  )
}

function placeAt(url: string, [preset]: Preset[]): Place[] {
  const [usual] = preset?.endpoints ?? []
  if (!preset || !usual) return []
  const base_url = url.replace(/\/+$/, '')
  if (preset.id === 'azure')
    return [{ name: preset.id, endpoint: { ...usual, base_url: base_url.replace(/(?:\/openai.*)?$/, '/openai/v1') } }]
  // Not every relay that takes OpenAI's key has Responses.
  const api_protocol = preset.endpoints.some((one) => one.api_protocol === CHAT) ? CHAT : usual.api_protocol
  for (const { id, local, endpoints } of PRESETS) {
    const known = endpoints.find((one) => one.api_protocol === api_protocol && sameOrigin(one.base_url, base_url))
    if (known && !local) return [{ name: id, endpoint: { ...known, base_url } }]
  }
  return [{ name: hostOf(base_url), endpoint: { api_protocol, base_url } }]
}
