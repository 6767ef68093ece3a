// Reads the plain part of promptfoo's format, and refuses the rest by name. docs/suite-files.md says which is which.
import { realpath } from 'node:fs/promises'
import { basename, dirname } from 'node:path'
import { isObject } from '#shared/json.ts'
import { type SuiteFile, variablesOf } from '#shared/suite-file.ts'
import { fieldsOf, itemsOf, mappingOf, scalarText } from './fields.ts'
import { extensionOf, parseDocument, readSuiteSource, type SourceFile, SuiteFolder } from './folder.ts'
import { Place } from './place.ts'
import { CaseReader, isSpreadsheet } from './read-cases.ts'
import { readPrompts } from './read-prompts.ts'
import { renderCases } from './render-cases.ts'

const KEYS = ['description', 'prompts', 'defaultTest', 'tests', 'assertionTemplates']
/** The user chooses the models, and labels change no verdict. */
const UNUSED_KEYS = ['providers', 'targets', 'tags', 'metadata', '$schema']
const PROGRAM = /^(exec|python|golang|ruby|package):|\.([cm]?[jt]s|py|go|rb)(:\w+)?$/

export async function readSuiteFile(path: string): Promise<SuiteFile> {
  const text = await readSuiteSource(path)
  return read({ name: basename(path), text }, new SuiteFolder(await realpath(dirname(path))))
}

/** A suite with no folder, which can therefore name no other file. */
export function readSuiteText(text: string, name: string): Promise<SuiteFile> {
  return read({ name, text: text.replace(/^\uFEFF/, '') }, new SuiteFolder(null))
}

async function read(file: SourceFile, folder: SuiteFolder): Promise<SuiteFile> {
  const isTable = isSpreadsheet(file.name) || extensionOf(file.name) === '.jsonl'
  const { value, place } = isTable ? { value: [], place: Place.named(file.name) } : parseDocument(file)
  const onlyCases = Array.isArray(value)
  const fields = onlyCases ? {} : fieldsOf(value, [...KEYS, ...UNUSED_KEYS], place)
  for (const key of ['providers', 'targets']) refusePrograms(fields[key], place.at(key))

  const placed = await readPrompts(fields.prompts, place.at('prompts'), folder)
  const prompts = placed.map(({ prompt }) => prompt)
  const reader = new CaseReader(folder, mappingOf(fields.assertionTemplates, place.at('assertionTemplates')))
  await reader.readDefaults(fields.defaultTest, place.at('defaultTest'))
  const defaultValues = reader.defaults.assert.map((assertion) => JSON.stringify(assertion.value ?? ''))
  const variables = [...variablesOf(prompts), ...variablesOf(['', ...defaultValues])]
  if (onlyCases) await reader.readFile(file, variables)
  else await reader.readTests(fields.tests, place.at('tests'), variables)
  // Prompts with no tests are each sent once.
  if (prompts.length > 0 && fields.tests === undefined) await reader.add({}, place.at('prompts'))

  const description = scalarText(fields.description, place.at('description'))
  const tests = reader.cases.map(({ test }) => test)
  const suite = { ...(description && { description }), prompts, defaultTest: reader.defaults, tests }
  await renderCases(suite, {
    suite: place,
    prompts: placed.map((prompt) => prompt.place),
    tests: reader.cases.map((test) => test.place),
  })
  return suite
}

/** A provider that is a program is the thing under test, and no model can stand in for it. */
function refusePrograms(providers: unknown, listPlace: Place): void {
  for (const { value, place } of itemsOf(providers, listPlace)) {
    const id = isObject(value) ? value.id : value
    if (typeof id === 'string' && PROGRAM.test(id)) throw place.unsupported(id)
    if (isObject(value) && 'transform' in value) throw place.at('transform').unsupported('transform')
  }
}
