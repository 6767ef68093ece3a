// Vendors differ in what they accept at the top level of a tool's schema, and one bad schema fails the whole request.
import type { JsonObject } from '#shared/json.ts'
import type { ToolDefinition } from '#shared/neutral.ts'
import { object, objects, string } from '../reading/loose.ts'

/** OpenAI wants a type and properties, even of a tool that takes nothing. */
export function withObjectSchema(tool: ToolDefinition): ToolDefinition {
  const { parameters } = tool
  // Next to `$ref` or `anyOf`, empty `properties` could make a local server generate only `{}`.
  if ((parameters.type && parameters.properties) || parameters.$ref || hasBranches(parameters)) return tool
  return { ...tool, parameters: { ...parameters, type: 'object', properties: parameters.properties ?? {} } }
}

export function hasBranches({ oneOf, anyOf, allOf }: JsonObject): boolean {
  return Boolean(oneOf ?? anyOf ?? allOf)
}

/** Flattens `oneOf`, `anyOf` and `allOf` into one object schema. The original rule moves into its description. */
export function withoutBranches({ oneOf, anyOf, allOf, ...schema }: JsonObject): JsonObject {
  const branches = [allOf, oneOf, anyOf].flatMap(objects)
  const offered = branches.flatMap(({ properties }) => Object.entries(object(properties)))
  const merged = Array.from(
    Map.groupBy(offered, ([name]) => name),
    ([name, forms]) => [name, forms.length === 1 ? forms[0]?.[1] : { anyOf: forms.map(([, form]) => form) }] as const,
  )
  const rule = `The input must also match this JSON Schema: ${JSON.stringify({ allOf, oneOf, anyOf })}`
  return {
    ...schema,
    properties: { ...Object.fromEntries(merged), ...object(schema.properties) },
    description: `${string(schema.description)} ${rule}`.trimStart(),
  }
}
