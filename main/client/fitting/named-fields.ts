// Finds the fields of a request's body that an endpoint's refusal names, as dotted paths.
import { plainName } from '#main/protocols/sending/paths.ts'
import { isObject, type JsonObject } from '#shared/json.ts'

const namesOf = (text: string): Set<string> => new Set(text.split(/\s+/).map(plainName))

/** What a request is made of, at any depth. Without one of these it would ask something else, or be malformed. */
const STRUCTURE = namesOf(`model messages input contents system system_instruction instructions prompt stream
  role content parts type text refusal name id call_id tool_call_id tool_use_id tool_calls arguments args output response
  tools functions function custom function_declarations description parameters parameters_json_schema input_schema format
  function_call function_response namespace is_error signature thought thought_signature encrypted_content
  image_url video_url audio_url document_url input_audio file file_data file_url file_id file_uri filename source url data
  inline_data mime_type media_type generation_config output_config
  previous_response_id conversation cached_content container mcp_servers thread
  response_format response_mime_type response_schema response_json_schema output_format json_schema schema
  tool_config function_calling_config web_search_options google_search modalities response_modalities audio`)

/** These hold the user's data rather than the protocol's fields, or belong to another mend. */
const OPAQUE = namesOf(`arguments args response parameters parameters_json_schema input_schema metadata format
  response_format response_schema response_json_schema output_format tool_choice tool_config prompt`)

/** These may be left out only while they ask for what is the default anyway. */
const DEFAULTS: Record<string, unknown> = {
  n: 1,
  candidatecount: 1,
  toolchoice: 'auto',
  store: false,
  background: false,
  logprobs: false,
}

const HOLDS_FORMAT = namesOf('output_config text')

/** A refusal of one of these is about the object that holds it. */
const STANDS_FOR_PARENT = namesOf('type budget_tokens')

const MAX_DEPTH = 5
const MAX_PATHS = 2000

/** What a refusal goes on to recommend, or to echo, is not what it refuses. */
const ADVICE =
  /(?:(?<!not |n't |tool )\b(?:use|try|did you mean|expected|(?:supported|allowed|valid|accepted|available) (?:\w+ ){0,2}(?:values|types|tags|fields|parameters|params|ones)|must be (?:one of|either)|should be|either)\b|请使用|取值范围|['"]input['"]: ).*/gi

/** Pydantic lists the steps to a field: on lines of their own here, or in a tuple, or with arrows. */
const LOCATION = /\bbody(?:(?:\n[\w-]+$)+|(?:['"], ?(?:\d+, ?)*['"][\w-]+)+|(?: -> [\w-]+)+)/gm
const NAME = /[A-Za-z_][\w-]*(?:(?:\.|\[\d*\]\.?|\/)[\w-]+)*/g

/** A plain word, such as `stop` or `user`, counts as a field's name only beside these. */
const BEFORE_NAME =
  /(?:['"`“‘「[]|\b(?:param(?:eter)?|argument|field|property|key|option|support(?:ed)?|supplied|allowed|model)s?:? |不支持的?(?:参数)?[:： ]*|参数[:： ]*)$/i
const AFTER_NAME =
  /^(?:: |\[| ?参数| ?不支持| (?:param|argument|field|option)| (?:is|are) (?:currently )?(?:not |un|deprecated))/i

export function complaintIn(said: string): string {
  return said.replaceAll(ADVICE, '')
}

/** The optional fields of one body. */
export class OptionalFields {
  /** Each path as the body spells it, by its plain name. */
  readonly #paths = new Map<string, string>()
  readonly #optional = new Set<string>()

  constructor(body: JsonObject) {
    this.#index(body, [])
  }

  /** The fields that a refusal names, the likeliest first. Paths that go together are in one list. */
  namedIn(said: string): string[][] {
    // That one looks like a path, but is the usual value of `include`.
    const text = complaintIn(said)
      .replaceAll('reasoning.encrypted_content', '`include`')
      .replaceAll(LOCATION, (steps) => steps.replaceAll(/\W+/g, '.'))
    const names = [...text.matchAll(NAME)].flatMap(({ 0: name, index }) => {
      const [before, after] = [text.slice(Math.max(0, index - 20), index), text.slice(index + name.length)]
      // The `param` of an error has a line of its own.
      const isAlone = /(?:^|\n)$/.test(before) && /^(?:\n|$)/.test(after)
      const isName = isAlone || /[_.[]|[a-z][A-Z]/.test(name) || BEFORE_NAME.test(before) || AFTER_NAME.test(after)
      return isName ? [{ name, isAlone }] : []
    })
    names.sort((a, b) => Number(b.isAlone) - Number(a.isAlone))
    return names.map(({ name }) => this.at(name)).filter((paths) => paths.length > 0)
  }

  /** The optional fields that a name or a path stands for. Steps that the body lacks, such as indexes, are skipped. */
  at(name: string): string[] {
    const steps = name
      .split(/[.[\]/]+/)
      .filter((step) => /\D/.test(step))
      .map(plainName)
    const reached = steps.reduce((path, step) => {
      const next = path ? `${path}.${step}` : step
      return this.#paths.has(next) ? next : path
    }, '')
    const last = steps.at(-1) ?? ''
    const below =
      leafOf(reached) === last
        ? []
        : [...this.#paths.keys()].filter((path) => path.startsWith(reached) && leafOf(path) === last)
    const found = below.length > 0 ? below : [STANDS_FOR_PARENT.has(leafOf(reached)) ? parentOf(reached) : reached]
    return found.flatMap((path) => (this.#optional.has(path) ? (this.#paths.get(path) ?? []) : []))
  }

  #index(value: unknown, steps: string[]): void {
    if (Array.isArray(value)) return value.forEach((entry) => this.#index(entry, steps))
    if (!isObject(value) || steps.length === MAX_DEPTH) return
    for (const [key, inner] of Object.entries(value)) {
      const path = [...steps, key].join('.')
      const isNameable = !key.includes('.') && /^[\w.-]{1,100}$/.test(path)
      if (inner === undefined || !isNameable || this.#paths.size >= MAX_PATHS) continue
      const name = plainName(key)
      this.#paths.set(plainName(path), path)
      if (isOptional(name, inner, steps)) this.#optional.add(plainName(path))
      // Below the top, `input` holds a tool call's arguments.
      if (!OPAQUE.has(name) && (name !== 'input' || steps.length === 0)) this.#index(inner, [...steps, key])
    }
  }
}

function isOptional(name: string, value: unknown, [outer, inner]: string[]): boolean {
  if (Object.hasOwn(DEFAULTS, name)) return value === null || value === DEFAULTS[name]
  // These two hold JSON mode, beside mere hints.
  if (outer === undefined && HOLDS_FORMAT.has(name)) return isObject(value) && value.format === undefined
  // In a turn these two are the reasoning itself, and elsewhere they are settings.
  if (name === 'thinking') return inner === undefined
  if (name === 'summary') return outer !== 'input'
  return !STRUCTURE.has(name)
}

/** Whether the field is optional with some values only. */
export function isOptionalByValue(path: string): boolean {
  return HOLDS_FORMAT.has(plainName(path)) || Object.hasOwn(DEFAULTS, leafOf(plainName(path)))
}

export const leafOf = (path: string): string => path.slice(path.lastIndexOf('.') + 1)
const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('.')))
