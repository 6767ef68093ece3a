import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import * as fc from 'fast-check'
import { afterAll, expect, test } from 'vitest'
import { ModelbayError } from '#shared/errors.ts'
import type { SuiteFile } from '#shared/suite-file.ts'
import { readSuiteFile, readSuiteText } from './read-suite.ts'
import { renderCases, requestOf } from './render-cases.ts'
import { writeSuite } from './write-suite.ts'

const root = mkdtempSync(join(tmpdir(), 'suite-files-'))
afterAll(() => rmSync(root, { recursive: true }))

function folder(files: Record<string, string | Buffer>) {
  const path = mkdtempSync(join(root, 'suite-'))
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(path, name)), { recursive: true })
    writeFileSync(join(path, name), text)
  }
  return path
}

const casesOf = async (text: string, name = 's.yaml') => renderCases(await readSuiteText(text, name))
const promptsOf = async (text: string, name?: string) =>
  (await casesOf(text, name)).map(({ messages }) => messages.at(-1)?.content)
const faultOf = (reading: Promise<unknown>) =>
  reading.then(
    () => 'accepted',
    (error: ModelbayError) => error.toJSON().hint,
  )

test('every combination of variables runs under every prompt, with the defaults first', async () => {
  const cases = await casesOf(`
prompts: ['{{ tone }} {{item}} for {{user.name}}', {raw: '{{item}}!', label: short}]
providers: [{id: 'openai:gpt-5', config: {temperature: 0}}]
assertionTemplates: {brief: {type: latency, threshold: 900}}
defaultTest: {vars: {tone: calm, topic: tea}, assert: [{type: contains, value: '{{topic}}'}]}
tests:
  - vars: {item: ['poem on {{topic}}', 'joke'], topic: rain, user: {name: Ada}}
    assert: [{$ref: '#/assertionTemplates/brief'}, {type: equals, value: 0, weight: 2}]`)
  expect(cases.map(({ messages }) => messages[0]?.content)).toEqual([
    'calm poem on rain for Ada',
    'poem on rain!',
    'calm joke for Ada',
    'joke!',
  ])
  expect(cases[3]?.assert).toEqual([
    { type: 'contains', value: 'rain' },
    { type: 'latency', threshold: 900 },
    { type: 'equals', value: '0' },
  ])
})

test.each([
  `[[{role: system, content: Be brief}, {role: user, content: '{{q}}'}]]`,
  `[{role: system, content: Be brief}, {role: user, content: [{type: text, text: '{{q}}'}]}]`,
  `['[{"role": "system", "content": "Be brief"}, {"role": "user", "content": "{{q}}"}]']`,
])('messages: %s', async (prompts) => {
  const cases = await casesOf(`prompts: ${prompts}\ntests: [{vars: {q: 'a "b" <c> $& {{d}}'}}]`)
  expect(cases.map(requestOf)).toEqual([
    { system: 'Be brief', messages: [{ role: 'user', content: [{ type: 'text', text: 'a "b" <c> $& {{d}}' }] }] },
  ])
})

test('a case keeps its key when it moves, and twins have their own', async () => {
  const keys = async (rows: string) => (await casesOf(`prompt\n${rows}`, 's.csv')).map(({ key }) => key)
  const [a, b, twin] = await keys('a\nb\na')
  expect(await keys('b\na')).toEqual([b, a])
  expect(twin).not.toBe(a)
})

const asserting = (assertion: string) => `prompts: [Hi]\ntests:\n  - {}\n  - assert:\n      - ${assertion}`
const doubling = (line: (level: number) => string) => Array.from({ length: 30 }, (_, level) => line(level)).join('\n')
const TEN = '[a, b, c, d, e, f, g, h, i, j]'

test.each([
  [asserting('{type: javascript, value: "1"}'), 's.yaml:5: “javascript” is not supported'],
  [asserting('{type: equals, value: a, transform: b}'), 's.yaml:5: “transform”'],
  [asserting('{type: equals, value: "file://check.py"}'), '“file://check.py” is not'],
  [asserting('{type: equals, value: a, weight: 0}'), '“weight: 0”'],
  [asserting('{type: equals, value: 12345678901234567890}'), 'Put quotes around a long number'],
  [asserting('{type: contains}'), 's.yaml:5: contains needs a text value'],
  [asserting('{type: contains-all, value: []}'), 'contains-all needs a text value'],
  [asserting('{type: cost}'), 'cost needs a threshold'],
  [asserting('{type: regex, value: "("}'), 's.yaml:5: the value of regex is not valid'],
  [asserting('{type: is-json, value: {requierd: [a]}}'), 'requierd'],
  [asserting('{type: is-json, value: {$ref: "other.json"}}'), 'other.json'],
  ['prompts: [Hi]\ntests:\n  - threshold: 0.5', 's.yaml:3: “threshold”'],
  ['prompts: [Hi]\ndefaultTest:\n  options:\n    transform: x', 's.yaml:4: “transform”'],
  ['prompts: [Hi]\nextensions: [a.js]', 's.yaml:2: “extensions”'],
  ['prompts: [Hi]\nproviders: ["exec:./run"]', '“exec:./run”'],
  ['prompts: [make.py:prompt]', '“make.py:prompt”'],
  ['prompts: ["{{ a | upper }}"]', '“{{ a | upper }}”'],
  ['prompts: ["{% if a %}b{% endif %}"]', '“{% if a %}”'],
  ['prompts: [Hi]\ntests:\n  - vars: {turns: [{role: user}]}', 's.yaml:3: “turns: [{…}]” is not supported'],
  ['prompts: [Hi]\ntests:\n  - vars: {chat: {turns: [a, {role: user}]}}', '“chat.turns: [{…}]”'],
  ['prompts: ["{{constructor}}"]', 'no variable “constructor”'],
  ['tests: [{vars: {prompt: "{{ env.HOME }}"}}]', '“{{ env.HOME }}”'],
  ['prompts: ["{{a}}"]\ntests:\n  - vars: {a: 1}\n  - vars: {b: 1}', 's.yaml:4: this case has no variable “a”'],
  ['prompts: [Hi]\ntests: file://cases.csv', 'not its folder'],
  ['prompts:\n  - {{a}}', 's.yaml:2: text is expected here. Put quotes'],
  ['prompts: [Hi]\ntests: []', 'no cases'],
  ['prompts: [Hi]\ntests:\n\t- a', 'line 3'],
  [`l0: &l0 x\n${doubling((n) => `l${n + 1}: &l${n + 1} [*l${n}, *l${n}]`)}`, 'aliases'],
  [`tests: [{vars: {a: ${TEN}, b: ${TEN}, c: ${TEN}, d: ${TEN}, e: ${TEN}}}]`, 'at most 10000 cases'],
  [`tests: [{vars: {prompt: '${'{{a}}'.repeat(999)}', a: '${'{{b}}'.repeat(999)}', b: ${'x'.repeat(999)}}}]`, '50 MiB'],
])('refusal %#', async (text, said) => {
  expect(await faultOf(readSuiteText(text, 's.yaml'))).toContain(said)
})

test('files in the suite’s folder are read into it', async () => {
  const path = folder({
    's.yaml': 'prompts: [file://p.txt, chat.json]\ndefaultTest: file://d.yaml\ntests: [file://t/a.csv, t/b.jsonl]',
    'p.txt': 'One {{q}}\r\n---\r\nTwo {{q}}\r\n',
    'chat.json': '[{"role": "user", "content": "Three {{q}}"}]',
    'd.yaml': 'assert: [{type: is-json, value: "file://schema.json"}]',
    'schema.json': '{"type": "object"}',
    't/a.csv': Buffer.from('\uFEFFQ\t__expected\r\né\t\r\n', 'utf16le'),
    't/b.jsonl': '{"vars": {"q": "file://note.md"}}\n',
    'note.md': 'A note\n',
  })
  expect(await readSuiteFile(join(path, 's.yaml'))).toEqual({
    prompts: ['One {{q}}', 'Two {{q}}', [{ role: 'user', content: 'Three {{q}}' }]],
    defaultTest: { vars: {}, assert: [{ type: 'is-json', value: { type: 'object' } }] },
    tests: [
      { vars: { q: 'é' }, assert: [] },
      { vars: { q: 'A note' }, assert: [] },
    ],
  })
})

test('no file outside the folder is read, by a path or by a link', async () => {
  const path = folder({ 'other.txt': 'outside', 'in/keep.txt': '' })
  symlinkSync(path, join(path, 'in/up'), 'junction')
  for (const name of ['../other.txt', '../absent.txt', join(path, 'other.txt'), 'up/other.txt']) {
    writeFileSync(join(path, 'in/s.json'), JSON.stringify({ tests: [{ vars: { prompt: `file://${name}` } }] }))
    expect(await faultOf(readSuiteFile(join(path, 'in/s.json')))).toContain('outside the suite’s folder')
  }
})

test.each([
  ['Oslo', { type: 'equals', value: 'Oslo' }],
  ['Note: none', { type: 'equals', value: 'Note: none' }],
  ['python', { type: 'equals', value: 'python' }],
  ['not-icontains: sorry ', { type: 'not-icontains', value: 'sorry' }],
  ['is-json', { type: 'is-json' }],
  ['latency(500)', { type: 'latency', threshold: 500 }],
  ['cost: 0.01', { type: 'cost', threshold: 0.01 }],
  ['grade: Polite', { type: 'llm-rubric', value: 'Polite' }],
])('the cell %s', async (cell, assertion) => {
  expect((await casesOf(`prompt,__expected\nHi,${cell}`, 's.csv'))[0]?.assert).toEqual([assertion])
})

test.each([
  'Prompt;__Expected\r\nHi, you;a\r\n;\r\n',
  'sep=;\nprompt;__expected\nHi, you;a',
  'My cases,,\n\n prompt ,__expected,\n"Hi, you",a,\n',
  'prompt\t__expected\rHi, you\ta\r',
  'prompt\nHi, you\n',
  'Who, Prompt\nyou, "Hi, {{who}}"',
  '```csv\nprompt\n"Hi, you"\n```\n',
])('a spreadsheet: %j', async (text) => {
  expect(await promptsOf(text, 's.csv')).toEqual(['Hi, you'])
})

test.each([
  ['prompt,__expected\n"a\nb",c\n\nd,fn: 1', 's.csv:5: “fn”'],
  ['prompt,__expected\na,similar(0.8):b', '“similar”'],
  ['prompt,__expected\na,b,c', 's.csv:2: this row has a cell with no heading'],
  ['prompt,__expected\na,b\n"c,d\ne,f', 's.csv:3: a quotation mark'],
  ['prompt,expected\na,b', 'name it __expected'],
  ['prompt,__prefix\na,b', '“__prefix”'],
  ['prompt,Prompt\na,b', 'two columns'],
  ['question,__expected\na,b', 'no variable “prompt”'],
  ['prompt,__expected\n,b', 's.csv:2: the prompt is empty'],
])('a broken spreadsheet: %j', async (text, said) => {
  expect(await faultOf(readSuiteText(text, 's.csv'))).toContain(said)
})

const pieces = [...'ab ,;\t|"\'\n:#-=\\é中😀'.match(/./gsu)!, 'null', '1.0', '{{', '$&']
const text = fc.string({ unit: fc.constantFrom(...pieces) }).map((inner) => `x${inner}x`)

test('any text survives a spreadsheet', async () => {
  const rows = fc.array(fc.tuple(text, text), { minLength: 1 })
  const survives = fc.property(rows, fc.constantFrom(',', ';', '\t'), async (cells, delimiter) => {
    const quoted = cells.map((row) => row.map((cell) => `"${cell.replaceAll('"', '""')}"`))
    const csv = [['prompt', 'note'], ...quoted].map((row) => row.join(delimiter)).join('\r\n')
    expect(await promptsOf(csv, 's.csv')).toEqual(cells.map(([prompt]) => prompt))
  })
  await fc.assert(survives, { seed: 1, numRuns: 200 })
})

test('a suite that is written reads back the same', async () => {
  const plain = text.map((value) => value.replaceAll('{', ''))
  const assertion = fc.oneof(
    fc.record({ type: fc.constantFrom('equals', 'not-contains', 'llm-rubric'), value: plain }),
    fc.record({ type: fc.constant('contains-any'), value: fc.array(plain, { minLength: 1, maxLength: 3 }) }),
    fc.record({ type: fc.constant('latency'), threshold: fc.nat() }),
  )
  const one = { vars: fc.record({ q: text, 'user.name': text }), assert: fc.array(assertion, { maxLength: 3 }) }
  const prompt = fc.oneof(
    plain,
    plain.map((content) => [{ role: 'user', content: `${content} {{q}}` }]),
  )
  const suites = fc.record({
    description: text,
    prompts: fc.array(prompt, { minLength: 1, maxLength: 2 }),
    defaultTest: fc.record(one),
    tests: fc.array(fc.record({ description: text, ...one }), { minLength: 1, maxLength: 3 }),
  })
  const survives = fc.property(suites, async (suite) => {
    expect(await readSuiteText(writeSuite(suite as SuiteFile), 's.yaml')).toEqual(suite)
  })
  await fc.assert(survives, { seed: 1, numRuns: 150 })
})

test('whatever stands in any part of a suite, it is read or refused in words', async () => {
  const any = fc.jsonValue({ maxDepth: 2 })
  const assertion = fc.record({
    type: fc.constantFrom('equals', 'regex', 'is-json', 'contains-any', 'cost'),
    value: any,
  })
  const one = fc.record({ vars: fc.oneof(any, fc.constant({})), assert: fc.oneof(any, fc.array(assertion)) })
  const suites = fc.record({ prompts: fc.oneof(any, fc.constant('Hi')), tests: fc.oneof(any, fc.tuple(one)) })
  const answers = fc.property(suites, async (suite) => {
    const outcome = await readSuiteText(JSON.stringify(suite), 's.json').catch((error: unknown) => error)
    expect(outcome instanceof ModelbayError || !(outcome instanceof Error)).toBe(true)
  })
  await fc.assert(answers, { seed: 1, numRuns: 500 })
})
