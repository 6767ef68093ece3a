import { parseEnv } from 'node:util'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import type { Setting } from '#shared/agents.ts'
import { apply, undo } from './edits.ts'
import { readSettings, type SettingsFile, valueAt, withValue } from './settings-text.ts'

const file = (format: SettingsFile['format']) => ({ path: 'settings', format })
const [JSONC, TOML, DOTENV] = [file('json'), file('toml'), file('dotenv')]
const plain = (value: unknown) => JSON.parse(JSON.stringify(value ?? null))

describe('an edit keeps the rest of the text', () => {
  test.for([
    ['', '{\n  "env": {\n    "A": "x"\n  }\n}\n'],
    ['// mine\n', '// mine\n{\n  "env": {\n    "A": "x"\n  }\n}\n'],
    ['{"env":{"B":1}}', '{"env":{"B":1, "A": "x"}}'],
    ['{ "env": { "A": 1, "A": 2 /* last */ } }', '{ "env": { "A": 1, "A": "x" /* last */ } }'],
    ['{\n\t"b": 1e3 // why\n}', '{\n\t"b": 1e3, // why\n\t"env": {\n\t\t"A": "x"\n\t}\n}'],
    [
      '\uFEFF{\r\n    "env": {\r\n        "B": 1,\r\n    },\r\n}\r\n',
      '\uFEFF{\r\n    "env": {\r\n        "B": 1,\r\n        "A": "x",\r\n    },\r\n}\r\n',
    ],
  ])('JSON %j', ([before, after]) => expect(withValue(JSONC, before!, ['env', 'A'], 'x')).toBe(after))

  test.for([
    ['', '[p.m]\na = "x"\n'],
    ['k = 1', 'k = 1\n\n[p.m]\na = "x"'],
    ["[p.m]\n  a = 'old' # why\n", '[p.m]\n  a = "x" # why\n'],
    ['[p.m] # why\r\n[q]\r\n', '[p.m] # why\r\na = "x"\r\n[q]\r\n'],
    ['p.o.a = 1 # why\n[q]\n', 'p.o.a = 1 # why\np.m.a = "x"\n[q]\n'],
    ['p = { o = { a = 1 } }\n', 'p = { o = { a = 1 }, m.a = "x" }\n'],
    ['s = """\n[p.m]\n"""\n', 's = """\n[p.m]\n"""\n\n[p.m]\na = "x"\n'],
  ])('TOML %j', ([before, after]) => expect(withValue(TOML, before!, ['p', 'm', 'a'], 'x')).toBe(after))

  test("a TOML file's first key goes above its tables, and below its schema", () => {
    expect(withValue(TOML, '#:schema s\n# about q\n[q]\n', ['a'], 1)).toBe('#:schema s\na = 1\n# about q\n[q]\n')
  })

  test.for([
    ['export A="old" # why\r\nB=1', 'export A=x # why\r\nB=1'],
    ['B="one\nA=two"\n# A=3\n', 'B="one\nA=two"\n# A=3\nA=x\n'],
  ])('.env %j', ([before, after]) => expect(withValue(DOTENV, before!, ['A'], 'x')).toBe(after))
})

test.for([
  [JSONC, '{\n"key": sk-secret\n}', 'connect_syntax'],
  [JSONC, '[]', 'connect_syntax'],
  [JSONC, '['.repeat(100_000), 'connect_unreadable'],
  [JSONC, '{ "env": [] }', 'connect_uneditable'],
  [TOML, 'key = sk-secret', 'connect_syntax'],
  [TOML, '[__proto__]\npolluted = 1', 'connect_syntax'],
  [TOML, '[[env]]', 'connect_uneditable'],
] as const)('a file that cannot be edited is refused (%#)', ([format, text, reason]) => {
  expect(() => withValue(format, text, ['env', 'A'], 'x')).toThrow(
    expect.objectContaining({ details: expect.objectContaining({ reason }) }),
  )
})

test("our provider's table stays whole once the user has added to it", () => {
  const { text, written } = apply(TOML, 'a = 1\n', [
    [['a'], 2],
    [['providers', 'modelbay', 'name'], 'Modelbay'],
  ])
  expect(undo(written, `${text}retries = 9\n`, 'a = 1\n')).toBe(
    'a = 1\n\n[providers.modelbay]\nname = "Modelbay"\nretries = 9\n',
  )
  expect(undo(written, `# mine\n${text}`, 'a = 1\n')).toBe('# mine\na = 1\n')
})

const word = fc.stringMatching(/^[\w :/#=.,{}[\]é中-]{0,8}$/)
const scalar = fc.oneof(word, fc.integer(), fc.boolean())
const leaves = fc.dictionary(fc.constantFrom('a', 'b', 'c d'), scalar)
const tree = fc.tuple(leaves, fc.dictionary(fc.constantFrom('t', 'u'), leaves))
const quoted = (value: unknown) => JSON.stringify(value)
const pairs = (values: object, sign: string, prefix = '') =>
  Object.entries(values).map(([key, value]) => prefix + quoted(key) + sign + quoted(value))

const jsonText = fc
  .tuple(tree, fc.constantFrom('', ' ', '\n\t', ' /* note */ ', ' // note\n  '), fc.boolean())
  .map(([[top, tables], gap, trails]) => {
    const object = (items: string[]) => `{${gap}${items.join(`,${gap}`)}${trails && items[0] ? ',' : ''}${gap}}`
    const inner = Object.entries(tables).map(([name, values]) => `"${name}":${object(pairs(values, ': '))}`)
    return object([...pairs(top, ': '), ...inner])
  })

const tomlText = fc
  .tuple(tree, fc.constantFrom('header', 'dotted', 'inline'), fc.constantFrom('\n', ' # note\n', '\n\n# note\n  '))
  .map(([[top, tables], style, gap]) => {
    const inner = Object.entries(tables).flatMap(([name, values]) => {
      if (style === 'inline') return `${name} = {${pairs(values, '=').join(', ')}}`
      return style === 'dotted' ? pairs(values, ' = ', `${name}.`) : [`[${name}]`, ...pairs(values, ' = ')]
    })
    return [...pairs(top, ' = '), ...inner].join(gap)
  })

const dotenvText = fc
  .array(fc.tuple(fc.constantFrom('a=', 'export b=', 'c = '), word, fc.constantFrom('', ' # note', '\n# note')))
  .map((lines) => lines.map(([lead, value, tail]) => `${lead}"${value}"${tail}`).join('\n'))

const settingsOf = (keys: string[], value: fc.Arbitrary<unknown>) =>
  fc
    .uniqueArray(fc.tuple(fc.constantFrom(...keys), fc.option(value, { nil: undefined })), { selector: ([key]) => key })
    .map((entries) => entries.map(([key, each]): Setting => [key.split('.'), each]))
const nested = settingsOf(['a', 'c d', 'z', 't.a', 't.b', 'u.z', 'v.w.a', 'v.w.b'], scalar)

test.for([
  [JSONC, jsonText, nested],
  [TOML, tomlText, nested],
  [DOTENV, dotenvText, settingsOf(['a', 'b', 'z'], word)],
] as const)('any settings are set, and undone around a later edit (%#)', async ([format, texts, settings]) => {
  const saved = fc
    .tuple(fc.constantFrom('', '\uFEFF'), texts, fc.constantFrom('', '\n'), fc.constantFrom('\n', '\r\n'))
    .map(([bom, text, last, eol]) => bom + (text + last).replaceAll('\n', eol))
  const notes = (text: string | null) => text?.match(/(\/\/|\/\*|#) note/g) ?? []
  await fc.assert(
    fc.property(saved, settings, (original, values) => {
      const { text, written } = apply(format, original, values)
      for (const [key, value] of values) expect(valueAt(readSettings(format, text), key)).toEqual(value)
      if (format === DOTENV) expect(readSettings(format, text)).toEqual(plain(parseEnv(text!.replace('\uFEFF', ''))))
      expect(notes(text)).toEqual(notes(original))
      expect(text!.startsWith('\uFEFF')).toBe(original.startsWith('\uFEFF'))
      expect(undo(written, text, original)).toBe(original)

      const undone = undo(written, withValue(format, text, ['mine'], 'later'), original)
      expect(plain(readSettings(format, undone))).toEqual({ ...plain(readSettings(format, original)), mine: 'later' })
      expect(notes(undone)).toEqual(notes(original))
    }),
    { seed: 19, numRuns: 300 },
  )
})
