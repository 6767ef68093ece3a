import { expect, test } from 'vitest'
import { readSchema, readTools } from './read-definitions.ts'

const parameters = { type: 'object', properties: { city: { type: 'string' } } }
const WEATHER = { name: 'weather', description: 'In a city', parameters }

test.each([
  JSON.stringify([WEATHER]),
  `\uFEFF// mine\r\n[${JSON.stringify(WEATHER)},]\r\n`,
  JSON.stringify(WEATHER),
  JSON.stringify({ tools: [{ type: 'function', function: WEATHER }] }),
  JSON.stringify([{ ...WEATHER, parameters: undefined, input_schema: parameters }]),
  JSON.stringify({ tools: [{ ...WEATHER, parameters: undefined, inputSchema: parameters, annotations: {} }] }),
  JSON.stringify([{ functionDeclarations: [{ ...WEATHER, parameters: undefined, parametersJsonSchema: parameters }] }]),
])('reads the tools of %j', async (text) => expect(await readTools(text)).toEqual([WEATHER]))

test.each([
  ['[\n{"name": "a"}\n{"name": "b"}]', { reason: 'json_syntax', params: { line: 3 } }],
  ['', { reason: 'json_syntax' }],
  ['['.repeat(100_000), { reason: 'nested_too_deeply' }],
  ['[{"name": "a"}, {"description": "b"}]', { reason: 'tool_shape', params: { position: 2 } }],
  ['[{"name": "a", "parameters": {"type": "string"}}]', { reason: 'schema_not_object' }],
  ['[{"name": "a", "parameters": {"properties": {"n": {"type": "int"}}}}]', { reason: 'schema_invalid' }],
  ['[{"name": "a"}, {"name": "a"}]', { reason: 'tool_repeated' }],
  ['[{"name": "a", "params": {"properties": {}}}]', { reason: 'tool_field_unknown', params: { unknown: 'params' } }],
])('refuses broken tools, case %#', (text, details) =>
  expect(readTools(text)).rejects.toMatchObject({ details: { field: 'tools', ...details } }),
)

test('null stands for no description and no parameters', async () => {
  expect(await readTools('[{"name": "now", "description": null, "parameters": null}]')).toEqual([
    { name: 'now', parameters: { type: 'object', properties: {} } },
  ])
})

test.each(['http://json-schema.org/draft-07/schema#', undefined])(
  "a schema's validator names the fault, under %s",
  async ($schema) => {
    const { validator } = await readSchema(JSON.stringify({ $schema, ...parameters }))
    expect(validator.safeParse({ city: 'Köln' }).data).toEqual({ city: 'Köln' })
    expect(validator.safeParse({ city: 1 }).error.issues).toMatchObject([{ path: ['city'], message: 'must be string' }])
  },
)
