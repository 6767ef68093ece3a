// The flags that `add` and `edit` share, and the patch that they stand for.
import { type Command, InvalidArgumentError, Option } from 'commander'
import { PROTOCOLS } from '#main/protocols/table.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { ModelPatch } from '#shared/models.ts'
import { each, parseJsonPair, parseNumber, parsePair } from './arguments.ts'
import { readKeys } from './read-keys.ts'
import type { Session } from './session.ts'

export interface ModelFlags {
  name?: string
  protocol?: string
  baseUrl?: string
  model?: string
  keyStdin?: true
  keyEnv?: string
  /** False with `--no-key`. */
  key: boolean
  headerEnv?: [header: string, variable: string][]
  temperature?: number
  maxOutputTokens?: number
  option?: [key: string, value: unknown][]
  unset?: ModelPatch[]
}

export function withModelFlags(command: Command, { required }: { required: boolean }): Command {
  const endpoint = [
    new Option('--protocol <id>', `the wire format: ${PROTOCOLS.map(({ id }) => id).join(', ')}`),
    new Option('--base-url <url>', "the endpoint's address, used as typed"),
    new Option('--model <id>', "the endpoint's id for the model"),
  ]
  for (const option of endpoint) command.addOption(option.makeOptionMandatory(required))
  return command
    .addOption(new Option('--key-stdin', 'read keys from standard input, one a line').conflicts(['keyEnv', 'key']))
    .addOption(new Option('--key-env <variable>', 'copy the key from an environment variable').conflicts('key'))
    .option('--no-key', 'the server needs no key')
    .option('--header-env <name=variable>', 'copy a custom header from a variable (repeatable)', each(parsePair))
    .option('--temperature <number>', 'the sampling temperature', parseNumber)
    .option('--max-output-tokens <number>', 'the output limit', parseNumber)
    .option('--option <key=json>', "set one of the protocol's options (repeatable)", each(parseJsonPair))
}

export const UNSETTABLE = 'temperature, max_output_tokens, protocol_options.KEY or headers.NAME'

/** Fields have the names that errors and `--json` give them. */
export function parseUnset(field: string): ModelPatch {
  const [, group, key = ''] = /^(protocol_options|headers)\.(.+)$/.exec(field) ?? []
  if (group) return { [group]: { [key]: null } }
  const tuning = field.replaceAll('-', '_')
  if (tuning === 'temperature' || tuning === 'max_output_tokens') return { [tuning]: null }
  throw new InvalidArgumentError(`Expected ${UNSETTABLE}.`)
}

async function keysOf({ keyStdin, keyEnv }: ModelFlags, { app, signal }: Session): Promise<string[] | undefined> {
  if (keyStdin) return readKeys(signal)
  if (keyEnv === undefined) return undefined
  const key = app.platform.env[keyEnv]
  if (!key?.trim()) throw new ModelbayError('MODEL_KEY_REQUIRED', { field: 'keys', reason: 'variable_unset' })
  return [key]
}

function headersOf({ headerEnv = [] }: ModelFlags, { app }: Session): [string, string][] {
  return headerEnv.map(([header, variable]) => {
    const value = app.platform.env[variable]
    if (value) return [header, value]
    throw new ModelbayError('MODEL_CONFIG_INVALID', { field: `headers.${header}`, reason: 'variable_unset' })
  })
}

function merge(patch: ModelPatch, change: ModelPatch): ModelPatch {
  return {
    ...patch,
    ...change,
    headers: { ...patch.headers, ...change.headers },
    protocol_options: { ...patch.protocol_options, ...change.protocol_options },
  }
}

export async function patchOf(flags: ModelFlags, session: Session): Promise<ModelPatch> {
  const set: ModelPatch = {
    name: flags.name,
    api_protocol: flags.protocol,
    base_url: flags.baseUrl,
    model: flags.model,
    headers: Object.fromEntries(headersOf(flags, session)),
    keys: await keysOf(flags, session),
    no_key: flags.key ? undefined : true,
    temperature: flags.temperature,
    max_output_tokens: flags.maxOutputTokens,
    protocol_options: Object.fromEntries(flags.option ?? []),
  }
  return (flags.unset ?? []).reduce(merge, set)
}
