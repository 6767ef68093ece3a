// Vendors differ in what they take at the top of a tool's schema, and one schema that is refused fails the request.
import type { JsonObject } from '#shared/json.ts'
import type { ToolDefinition } from '#shared/neutral.ts'
import { object, objects, string } from '../reading/loose.ts'

/** OpenAI wants a type and properties, even of a tool that takes nothing. */
export function withObjectSchema(tool: ToolDefinition): ToolDefinition {
  const { parameters } = tool
  // Beside a reference or branches, a local server's grammar could take empty properties for the whole schema.
  if ((parameters.type && parameters.properties) || parameters.$ref || hasBranches(parameters)) return tool
  return { ...tool, parameters: { ...parameters, type: 'object', properties: parameters.properties ?? {} } }
}

export function hasBranches({ oneOf, anyOf, allOf }: JsonObject): boolean {
  return Boolean(oneOf ?? anyOf ?? allOf)
}

/** One object with the properties of all its branches. How they combine is told in its description instead. */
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
