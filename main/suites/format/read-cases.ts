import { isObject, type JsonObject, parseJson } from '#shared/json.ts'
import { type Assertion, ASSERTION_TYPES, kindOf, MAX_CASES, type SuiteCase } from '#shared/suite-file.ts'
import { fieldsOf, itemsOf, mappingOf, scalarText } from './fields.ts'
import { extensionOf, isFileReference, parseDocument, type SourceFile, type SuiteFolder } from './folder.ts'
import { Place } from './place.ts'
import { readCsvCases } from './read-csv.ts'
import { checkCaseSize } from './render-cases.ts'

const MAX_NAME_LENGTH = 200
/** Values that promptfoo would take from a package or the environment. */
const FETCHED = /^package:\S+:\w+$|\{\{ ?env\.\w{1,80} ?\}\}/

export const isSpreadsheet = (name: string): boolean => ['.csv', '.tsv', '.txt'].includes(extensionOf(name))
const isData = (name: string): boolean => ['.json', '.yaml', '.yml'].includes(extensionOf(name))

/** Collects a suite's cases, from its own text and the files that it names. */
export class CaseReader {
  readonly cases: { test: SuiteCase; place: Place }[] = []
  defaults: Omit<SuiteCase, 'description'> = { vars: {}, assert: [] }
  readonly #folder: SuiteFolder
  readonly #templates: JsonObject
  /** Default variables with several values, which multiply every case. */
  #defaultChoices: [string, string[]][] = []

  constructor(folder: SuiteFolder, templates: JsonObject = {}) {
    this.#folder = folder
    this.#templates = templates
  }

  async readDefaults(given: unknown, givenPlace: Place): Promise<void> {
    const { value, place } = await this.#inlineOrFile(given, givenPlace)
    const { choices, assert } = await this.#readCase(value, place)
    const single = choices.flatMap(([name, [first = '', ...more]]) => (more.length > 0 ? [] : [[name, first] as const]))
    this.defaults = { vars: Object.fromEntries(single), assert }
    this.#defaultChoices = choices.filter(([, values]) => values.length > 1)
  }

  /** `variables` are those that the suite uses, by which a spreadsheet's header is found. */
  async readTests(tests: unknown, testsPlace: Place, variables: string[]): Promise<void> {
    for (const { value, place } of itemsOf(tests, testsPlace)) {
      if (typeof value === 'string') await this.readFile(await this.#folder.read(value, place), variables)
      else await this.add(value, place)
    }
  }

  async readFile(file: SourceFile, variables: string[]): Promise<void> {
    for (const { value, place } of entriesOf(file, variables)) await this.add(value, place)
  }

  /** Adds a case for each combination of its variables' values. */
  async add(value: unknown, place: Place): Promise<void> {
    const { description, choices, assert } = await this.#readCase(value, place)
    let combinations: Record<string, string>[] = [{}]
    for (const [name, values] of new Map([...this.#defaultChoices, ...choices])) {
      if (combinations.length * values.length > MAX_CASES) throw place.fault('suite_too_many_cases', { max: MAX_CASES })
      combinations = combinations.flatMap((vars) => values.map((text) => ({ ...vars, [name]: text })))
    }
    for (const vars of combinations)
      this.cases.push({ test: { ...(description && { description }), vars, assert }, place })
    if (this.cases.length > MAX_CASES) throw place.fault('suite_too_many_cases', { max: MAX_CASES })
  }

  async #readCase(
    value: unknown,
    place: Place,
  ): Promise<{ description: string; choices: [string, string[]][]; assert: Assertion[] }> {
    const fields = fieldsOf(value, ['description', 'vars', 'assert', 'metadata', 'options'], place)
    fieldsOf(fields.options, [], place.at('options'))
    const vars = await this.#inlineOrFile(fields.vars, place.at('vars'))
    const variables = flatten(mappingOf(vars.value, vars.place), vars.place)
    const assertions = itemsOf(fields.assert, place.at('assert'))
    checkCaseSize(variables.length, assertions.length, place)

    const choices: [string, string[]][] = []
    for (const variable of variables)
      choices.push([variable.name, await this.#valuesOf(variable.value, variable.place)])
    const assert: Assertion[] = []
    for (const item of assertions) assert.push(await this.#readAssertion(item.value, item.place))
    return { description: scalarText(fields.description, place.at('description')), choices, assert }
  }

  /** Only a list of text is a choice of values. Any other list is one value, as it is in promptfoo. */
  async #valuesOf(value: unknown, place: Place): Promise<string[]> {
    const items = itemsOf(value, place)
    if (typeof items[0]?.value !== 'string') return [items.map((item) => scalarText(item.value, item.place)).join()]
    const values = []
    for (const item of items) {
      const text = scalarText(item.value, item.place)
      const [fetched] = FETCHED.exec(text) ?? []
      if (fetched) throw item.place.unsupported(fetched)
      const file = isFileReference(text) && (await this.#folder.read(text, item.place))
      if (file && /\.ya?ml$/i.test(file.name)) values.push(JSON.stringify(parseDocument(file).value ?? null))
      else values.push(file ? file.text.trim() : text)
    }
    return values
  }

  async #readAssertion(given: unknown, place: Place): Promise<Assertion> {
    const reference = isObject(given) && typeof given.$ref === 'string' ? given.$ref : undefined
    const entry = reference ? this.#templates[reference.replace('#/assertionTemplates/', '')] : given
    if (reference && !isObject(entry)) throw place.unsupported(`$ref: ${reference}`)
    const named = scalarText(mappingOf(entry, place).type, place)
    const type = ASSERTION_TYPES.find((known) => known === named)
    if (!type) throw named ? place.unsupported(named) : place.fault('suite_type_missing')
    const fields = fieldsOf(entry, ['type', 'value', 'threshold', 'metric', 'weight'], place)
    // Other weights change only a score, never a verdict.
    if (fields.weight === 0) throw place.at('weight').unsupported('weight: 0')

    const assertion: Assertion = { type }
    const value = await this.#assertionValue(fields.value, place.at('value'))
    const isLimit = ['latency', 'cost'].includes(kindOf(type))
    if (value !== undefined && !isLimit) assertion.value = value
    const threshold = scalarText(fields.threshold ?? (isLimit ? value : null), place.at('threshold')).trim()
    if (threshold) assertion.threshold = Number(threshold)
    if (threshold && !(Number.isFinite(assertion.threshold) && Number(threshold) >= 0))
      throw place.fault('suite_threshold_missing', { type })
    return assertion
  }

  async #assertionValue(given: unknown, place: Place): Promise<Assertion['value']> {
    const file = isFileReference(given) && (await this.#folder.read(given, place))
    const value = file ? (isData(file.name) ? parseDocument(file).value : file.text.trim()) : given
    if (value === undefined || value === null) return undefined
    const nested = Array.isArray(value) && value.find(isFileReference)
    if (nested) throw place.unsupported(nested)
    return Array.isArray(value) || isObject(value) ? value : scalarText(value, place)
  }

  async #inlineOrFile(value: unknown, place: Place): Promise<{ value: unknown; place: Place }> {
    return typeof value === 'string' ? parseDocument(await this.#folder.read(value, place)) : { value, place }
  }
}

function entriesOf(file: SourceFile, variables: string[]): { value: unknown; place: Place }[] {
  if (isSpreadsheet(file.name)) return readCsvCases(file, variables)
  if (extensionOf(file.name) === '.jsonl') {
    return file.text.split('\n').flatMap((line, index) => {
      if (!line.trim()) return []
      const place = Place.named(`${file.name}:${index + 1}`)
      return { value: parseJson(line) ?? line, place }
    })
  }
  const { value, place } = parseDocument(file)
  return itemsOf(value, place)
}

/** `user: { name }` becomes the variable `user.name`, so that every case is a row of text. */
function flatten(vars: JsonObject, place: Place, prefix = ''): { name: string; value: unknown; place: Place }[] {
  return Object.entries(vars).flatMap(([key, value]) => {
    if (prefix.length > MAX_NAME_LENGTH) throw place.unsupported(prefix)
    if (isObject(value)) return flatten(value, place.at(key), `${prefix}${key}.`)
    if (Array.isArray(value) && value.some(isObject)) throw place.at(key).unsupported(`${prefix}${key}: [{…}]`)
    const isInnerList = prefix !== '' && Array.isArray(value)
    const text = isInnerList ? value.map((item) => scalarText(item, place.at(key))).join() : value
    return { name: prefix + key, value: text, place: place.at(key) }
  })
}
