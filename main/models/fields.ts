// Reads everything about a model but its credentials. Input is untrusted, and only the fields named here are looked at.
import { isDeepStrictEqual } from 'node:util'
import canonicalize from 'canonicalize'
import { checkOptions } from '#main/protocols/options/options.ts'
import { protocolOf } from '#main/protocols/table.ts'
import type { ModelConfig } from '#main/store/schema.ts'
import { ModelbayError } from '#shared/errors.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import type { KeyOrder, ModelKind, NewModel } from '#shared/models.ts'
import { readBaseUrl } from './base-url.ts'
import { readUserFacts } from './facts/user-facts.ts'
import { invalid } from './invalid.ts'
import { readName } from './names.ts'
import { readText } from './text-field.ts'

export type ModelFields = Pick<
  ModelConfig,
  | 'name'
  | 'kind'
  | 'api_protocol'
  | 'base_url'
  | 'model'
  | 'options_by_protocol'
  | 'temperature'
  | 'max_output_tokens'
  | 'key_order'
  | 'user_facts'
>

export type ModelInput = { readonly [Field in keyof NewModel]?: unknown }

const MAX_PROTOCOL_LENGTH = 100
const MAX_MODEL_LENGTH = 512
const MAX_OUTPUT_TOKENS = 10_000_000
const MAX_OPTIONS_LENGTH = 65_536

/** The fields after `input` is laid over `saved`. All are checked again, since a new protocol has other ranges. */
export function readFields(input: ModelInput, saved?: ModelFields): ModelFields {
  const given = (field: keyof ModelFields & keyof ModelInput): unknown =>
    input[field] === undefined ? saved?.[field] : input[field]

  const name = readName(given('name'), saved?.name)
  const protocol = protocolOf(readText('api_protocol', given('api_protocol'), MAX_PROTOCOL_LENGTH))
  const kind = readKind(given('kind') ?? 'chat', saved?.kind)
  if (kind === 'embedding' && !protocol.embeddings) {
    throw new ModelbayError('MODEL_FEATURE_UNSUPPORTED', { field: 'kind', reason: 'kind_unsupported' })
  }
  const fields = {
    name,
    kind,
    api_protocol: protocol.id,
    base_url: readBaseUrl(given('base_url')),
    model: readModelId(given('model')),
    temperature: readTemperature(given('temperature') ?? null, protocol.max_temperature),
    max_output_tokens: readTokenLimit(given('max_output_tokens') ?? null),
    key_order: readKeyOrder(given('key_order') ?? 'in_turn'),
    user_facts: readUserFacts(kind, saved?.user_facts, input.user_facts),
  }
  const options = mergeOptions(saved?.options_by_protocol[protocol.id], input.protocol_options)
  checkOptions(protocol, options)
  return { ...fields, options_by_protocol: { ...saved?.options_by_protocol, [protocol.id]: options } }
}

/** The options as they will read back from the store. Null unsets one. */
export function mergeOptions(saved: JsonObject = {}, patch: unknown = {}): JsonObject {
  if (!isObject(patch)) throw unstorableOptions()
  const changes = Object.entries(patch).filter(([, value]) => value !== undefined)
  const merged = [...new Map([...Object.entries(saved), ...changes])].filter(([, value]) => value !== null)
  const options = Object.fromEntries(merged)
  if (!isStorable(options)) throw unstorableOptions()
  const [rounded] =
    changes.find(([key, value]) => hasUnsafeInteger(value) && !isDeepStrictEqual(value, saved[key])) ?? []
  if (rounded)
    throw new ModelbayError('MODEL_PROTOCOL_OPTIONS_INVALID', {
      field: `protocol_options.${rounded}`,
      reason: 'integer_too_long',
    })
  return JSON.parse(JSON.stringify(options)) as JsonObject
}

/** The fingerprint needs canonical JSON, which has no infinity or lone surrogate, and SQLite limits nesting. */
function isStorable(options: JsonObject): boolean {
  try {
    return !isNestedBeyond(32, options) && (canonicalize(options) ?? '').length <= MAX_OPTIONS_LENGTH
  } catch {
    return false
  }
}

function isNestedBeyond(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false
  return levels === 0 || Object.values(value).some((item) => isNestedBeyond(levels - 1, item))
}

/** Whatever read such a number has already changed its last digits. */
function hasUnsafeInteger(value: unknown): boolean {
  if (typeof value === 'object' && value !== null) return Object.values(value).some(hasUnsafeInteger)
  return Number.isInteger(value) && !Number.isSafeInteger(value)
}

function unstorableOptions(): ModelbayError {
  return new ModelbayError('MODEL_PROTOCOL_OPTIONS_INVALID', {
    field: 'protocol_options',
    reason: 'options_unstorable',
  })
}

export function readModelId(value: unknown): string {
  return readText('model', value, MAX_MODEL_LENGTH)
}

function readKeyOrder(value: unknown): KeyOrder {
  if (value === 'in_turn' || value === 'random') return value
  throw invalid('key_order', 'not_one_of', { known: 'in_turn, random' })
}

function readKind(value: unknown, saved: ModelKind | undefined): ModelKind {
  if (value !== 'chat' && value !== 'embedding') throw invalid('kind', 'kind_unknown')
  if (saved && value !== saved) throw invalid('kind', 'kind_fixed')
  return value
}

function readTemperature(value: unknown, max: number): number | null {
  if (value === null || (typeof value === 'number' && value >= 0 && value <= max)) return value
  throw invalid('temperature', 'temperature_range', { max })
}

function readTokenLimit(value: unknown): number | null {
  if (value === null) return null
  if (typeof value === 'number' && Number.isInteger(value) && value >= 1 && value <= MAX_OUTPUT_TOKENS) return value
  throw invalid('max_output_tokens', 'token_limit_range', { max: MAX_OUTPUT_TOKENS })
}
