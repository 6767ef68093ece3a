// The flags that add and edit models and providers, and the patches that they stand for.
import { type Command, InvalidArgumentError, Option } from 'commander'
import { readVariable, withKeyFromVariable } from '#main/models/key-variable.ts'
import { presetEndpoint } from '#main/models/presets.ts'
import { PROTOCOLS } from '#main/protocols/table.ts'
import { ModelbayError } from '#shared/errors.ts'
import { FACT_NAMES, type FactsPatch } from '#shared/facts.ts'
import { parseJson } from '#shared/json.ts'
import type { CredentialInput, KeyOrder, ModelPatch } from '#shared/models.ts'
import { each, parseNumber, parseOption, parsePair, parseProtocol } from './arguments.ts'
import { readKeys } from './read-input.ts'
import type { Session } from './session.ts'

export interface ConnectionFlags {
  name?: string
  preset?: string
  protocol?: string
  baseUrl?: string
  keyStdin?: true
  keyEnv?: string
  addKeys?: true
  /** False with `--no-key`. */
  key: boolean
  headerEnv?: [header: string, variable: string][]
}

export interface ModelFlags extends ConnectionFlags {
  provider?: string
  model?: string
  keyOrder?: KeyOrder
  temperature?: number
  maxOutputTokens?: number
  contextWindow?: string
  price?: string
  fact?: [name: string, value: string][]
  option?: [key: string, value: unknown][]
  unset?: ModelPatch[]
}

export const PRESET_HELP = "fill in a known service's protocol, address and options; see `modelbay presets`"

export function withConnectionFlags(command: Command): Command {
  return command
    .option(
      '--protocol <id>',
      `the API protocol: ${PROTOCOLS.map(({ id, nickname }) => `${id} (or ${nickname})`).join(', ')}`,
      parseProtocol,
    )
    .option('--base-url <url>', "the endpoint's address, used as typed")

    .addOption(
      new Option('--key-stdin', 'read API keys from standard input, one on each line').conflicts(['keyEnv', 'key']),
    )
    .addOption(new Option('--key-env <variable>', 'copy the API key from an environment variable').conflicts('key'))
    .option('--no-key', 'the server needs no API key')

    .option('--header-env <name=variable>', 'copy a custom header from a variable (repeatable)', each(parsePair))
}

export function withModelFlags(command: Command): Command {
  return withConnectionFlags(command.option('--preset <id>', PRESET_HELP))
    .addOption(
      new Option('--provider <name>', 'use this provider’s Base URL, API keys and headers').conflicts([
        'preset',
        'baseUrl',
        'keyStdin',
        'keyEnv',
        'key',
        'headerEnv',
      ]),
    )
    .option('--model <id>', "the endpoint's id for the model")
    .addOption(new Option('--key-order <order>', 'how to choose among several API keys').choices(['in_turn', 'random']))
    .option('--temperature <number>', 'the sampling temperature', parseNumber)
    .option('--max-output-tokens <number>', 'the output limit', parseNumber)
    .option('--context-window <tokens>', 'the model’s context window, in tokens')
    .option('--price <rates>', 'US dollars per million tokens, as in input=3,output=15,cache_read=0.3,cache_write=3.75')
    .option(
      '--fact <name=value>',
      'set what the model supports: max_output=N, or image, pdf, audio, tools or search=true|false (repeatable)',
      each(parsePair),
    )
    .option('--option <key=json>', "set one of the protocol's options (repeatable)", each(parseOption))
}

export const UNSETTABLE = `temperature, max_output_tokens, ${FACT_NAMES.join(', ')}, measured_window, protocol_options.KEY or headers.NAME`

/** Fields have the names that errors and `--json` give them. */
export function parseUnset(field: string): ModelPatch {
  const [, group, key = ''] = /^(protocol_options|headers)\.(.+)$/.exec(field) ?? []
  if (group) return { [group]: { [key]: null } }
  const tuning = field.replaceAll('-', '_')
  if (['temperature', 'max_output_tokens', 'measured_window'].includes(tuning)) return { [tuning]: null }
  const fact = FACT_NAMES.find((name) => tuning === name || tuning === `facts.${name}`)
  if (fact) return { user_facts: { [fact]: null } }
  throw new InvalidArgumentError(`Expected ${UNSETTABLE}.`)
}

async function keysOf(
  { keyStdin, keyEnv, addKeys }: ConnectionFlags,
  { app, signal }: Session,
): Promise<CredentialInput> {
  const given = { keys: keyStdin && (await readKeys('API key', signal)), key_variable: keyEnv }
  return addKeys ? { add_keys: withKeyFromVariable(given, app.platform.env).keys } : given
}

function headersOf({ headerEnv = [] }: ConnectionFlags, { app }: Session): [string, string][] {
  return headerEnv.map(([header, variable]) => {
    const value = readVariable(app.platform.env, variable)
    if (value) return [header, value]
    throw new ModelbayError('MODEL_CONFIG_INVALID', { field: `headers.${header}`, reason: 'variable_unset' })
  })
}

export async function credentialsOf(flags: ConnectionFlags, session: Session): Promise<CredentialInput> {
  const headers = Object.fromEntries(headersOf(flags, session))
  return { headers, ...(await keysOf(flags, session)), no_key: flags.key ? undefined : true }
}

/** Text that is not a number is passed on as it is, so that the core's error names the field. */
export function numberIn(text: string): unknown {
  return /^-?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i.test(text.trim()) ? Number(text) : text
}

function priceIn(text: string): unknown {
  const pairs = text.split(',').map((pair) => pair.split('='))
  const rates = Object.fromEntries(pairs.map(([name = '', amount = '']) => [name.trim(), numberIn(amount)]))
  const isWellFormed = pairs.every(({ length }) => length === 2) && Object.keys(rates).length === pairs.length
  return isWellFormed ? rates : text
}

function factsOf({ contextWindow, price, fact = [] }: ModelFlags): FactsPatch {
  const typed = Object.entries({ context_window: contextWindow, price, ...Object.fromEntries(fact) })
  return Object.fromEntries(
    typed.map(([name, text]) => [name, text && (name === 'price' ? priceIn(text) : (parseJson(text) ?? text))]),
  )
}

function merge(patch: ModelPatch, change: ModelPatch): ModelPatch {
  return {
    ...patch,
    ...change,
    headers: { ...patch.headers, ...change.headers },
    protocol_options: { ...patch.protocol_options, ...change.protocol_options },
    user_facts: { ...patch.user_facts, ...change.user_facts },
  }
}

export async function patchOf(flags: ModelFlags, session: Session): Promise<ModelPatch> {
  const set: ModelPatch = {
    name: flags.name,
    api_protocol: flags.protocol,
    base_url: flags.baseUrl,
    model: flags.model,
    provider: flags.provider,
    ...(await credentialsOf(flags, session)),
    key_order: flags.keyOrder,
    temperature: flags.temperature,
    max_output_tokens: flags.maxOutputTokens,
    user_facts: factsOf(flags),
    protocol_options: Object.fromEntries(flags.option ?? []),
  }
  return (flags.unset ?? []).reduce(merge, flags.preset === undefined ? set : overPreset(flags.preset, set))
}

/** The flags win over the preset. A local server needs no key, unless one is given. */
export function overPreset(name: string, patch: ModelPatch): ModelPatch {
  const { preset, endpoint } = presetEndpoint(name, patch.api_protocol)
  const keyless = preset.local && !patch.keys && patch.key_variable === undefined
  const { api_protocol, base_url } = endpoint
  return {
    ...merge(endpoint, patch),
    preset: preset.id,
    api_protocol,
    base_url: patch.base_url ?? base_url,
    no_key: keyless || patch.no_key,
  }
}
