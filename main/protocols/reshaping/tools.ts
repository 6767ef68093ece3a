// Changes to a body's tools. Each returns the same body where there is nothing to change.
import { ModelbayError } from '#shared/errors.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import type { MendedOptions, PatternKind } from '../options/common-options.ts'
import { object, objects, string } from '../reading/loose.ts'
import { mapAt, mapChanged, withField } from '../sending/paths.ts'
import { hasBranches, withoutBranches } from '../sending/tool-schema.ts'
import type { BodyFormat } from './body-format.ts'
import { withClosingText } from './turns.ts'

export function withForcedTool(body: JsonObject, format: BodyFormat, way: MendedOptions['forced_tools']): JsonObject {
  const forced = format.forcedTool(body)
  if (!forced || way === 'native') return body
  if (way === 'without_thinking') return format.withThinkingOff(body)
  const tool = forced === true ? 'at least one tool' : `the tool ${forced}`
  return withClosingText(format.withFreeToolChoice(body), format, `You must call ${tool} now.`)
}

/** With no tool left, the model would answer from memory, and the client would take that for the search's results. */
export function withoutSearch(given: JsonObject, format: BodyFormat): JsonObject {
  const body = format.withoutSearch(given)
  if (body === given || objects(body.tools).length > 0) return body
  throw new ModelbayError('MODEL_FEATURE_UNSUPPORTED', { reason: 'no_search_model', params: { kind: 'web_search' } })
}

function mapSchemas(body: JsonObject, format: BodyFormat, change: (schema: JsonObject) => JsonObject): JsonObject {
  return format.fields.tool_schemas.reduce(
    (changed, path) => mapAt(changed, path, (schema) => (isObject(schema) ? change(schema) : schema)),
    body,
  )
}

export function withObjectSchemas(
  body: JsonObject,
  format: BodyFormat,
  form: MendedOptions['tool_schemas'],
): JsonObject {
  if (form === 'unchanged') return body
  return mapSchemas(body, format, (given) => {
    const schema = form === 'flat' && hasBranches(given) ? withoutBranches(given) : given
    const isTyped = string(schema.type).toLowerCase() === 'object'
    // Next to `$ref` or `anyOf`, empty `properties` could make a local server generate only `{}`.
    const properties = schema.properties ?? (schema.$ref || hasBranches(schema) ? undefined : {})
    return withField(isTyped ? schema : { ...schema, type: 'object' }, 'properties', properties)
  })
}

/** The syntax on which regular expression engines differ. */
const PATTERN_SYNTAX: Record<PatternKind, RegExp> = {
  unicode: /\\[pPu]\{/,
  lookaround: /\(\?<?[=!]/,
  backreference: /\\[1-9k]|\(\?P?<\w/,
  all: /^/,
}

/** The keywords that hold a schema or a list of them, and those that hold schemas by name. The rest hold data. */
const SUBSCHEMAS = /^(items|prefixItems|contains|(any|one|all)Of|not|if|then|else|additionalProperties|propertyNames)$/
const NAMED_SUBSCHEMAS = /^(properties|patternProperties|dependentSchemas|\$defs|definitions)$/

/** Moves each `pattern` of these kinds into its schema's description, where the model still reads it. */
export function withDescribedPatterns(body: JsonObject, format: BodyFormat, kinds: PatternKind[]): JsonObject {
  const mapFields = (fields: JsonObject, change: (value: unknown, name: string) => unknown): JsonObject => {
    const entries = Object.entries(fields)
    const changed = entries.map(([name, value]) => [name, change(value, name)] as const)
    return changed.some(([, value], at) => value !== entries[at]?.[1]) ? Object.fromEntries(changed) : fields
  }
  function visit(value: unknown): unknown {
    if (Array.isArray(value)) return mapChanged(value as unknown[], visit)
    if (!isObject(value)) return value
    const schema = mapFields(value, (inner, keyword) => {
      if (NAMED_SUBSCHEMAS.test(keyword) && isObject(inner)) return mapFields(inner, visit)
      return SUBSCHEMAS.test(keyword) ? visit(inner) : inner
    })
    const { pattern } = schema
    if (typeof pattern !== 'string' || !kinds.some((kind) => PATTERN_SYNTAX[kind].test(pattern))) return schema
    const description = `${string(schema.description)} It must match this regular expression: ${pattern}`.trimStart()
    return { ...schema, pattern: undefined, description }
  }
  return mapSchemas(body, format, (schema) => object(visit(schema)))
}
