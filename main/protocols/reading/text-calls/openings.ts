// Detects the start of a call written as text: optional wrappers, such as a tag or a code fence, then a distinctive
// head.
import { type Match, Phrases } from './phrases.ts'

interface Head {
  /** The tool, where it is named outside the JSON. */
  name?: string
  /** The tag that ends a body of parameter elements. Without one, the body is a JSON object. */
  end_tag?: string
  closer?: string
}

export interface Opening extends Omit<Head, 'closer'> {
  /** Where the body starts. */
  body: number
  /** The strings that will close the wrappers. They are removed from the text too. */
  closers: string[]
}

const MAX_WRAPPERS = 4
const FENCE = '```'
const TAGS = ['tool_call', 'tool_calls', 'tools', 'function_call', 'function_calls', 'invoke']

export const NAME_KEYS = ['name', 'tool', 'tool_name', 'function']
export const INPUT_KEYS = ['arguments', 'parameters', 'args', 'input']
export const ENVELOPE_KEYS = ['tool_calls', 'tool_call', 'function_call', 'function']

const WRAPPERS = new Phrases<string>([
  ...TAGS.map((tag) => [`<${tag}> `, `</${tag}>`] as const),
  ...['', 'json', 'JSON', 'xml', 'tool_call', 'tool_code'].map((language) => [`${FENCE}${language} `, FENCE] as const),
  ['[ ', ']'],
])

export class Openings {
  readonly #heads: Phrases<Head>

  constructor(names: string[]) {
    const starts = [...INPUT_KEYS, ...ENVELOPE_KEYS, 'id'].map((key) => `{ ${key} :`)
    this.#heads = new Phrases<Head>([
      ...[...starts, '{ type : function', '{ type : tool'].map((phrase): [string, Head] => [phrase, {}]),
      ...names.flatMap((name): [string, Head][] => [
        ...NAME_KEYS.map((key): [string, Head] => [`{ ${key} : ${name}`, {}]),
        ...TAGS.map((tag): [string, Head] => [`<${tag} name = ${name} >`, { name, end_tag: `</${tag}>` }]),
        [`<function=${name}>`, { name, end_tag: '</function>' }],
        [`${name}( {`, { name, closer: ')' }],
      ]),
    ])
  }

  at(text: string, start: number, final: boolean): Match<Opening> {
    const closers: string[] = []
    for (let at = start; closers.length <= MAX_WRAPPERS;) {
      const head = this.#heads.at(text, at, final)
      if (head === 'undecided') return head
      if (head) {
        const { name, end_tag, closer } = head.meaning
        const body = end_tag ? head.end : text.indexOf('{', at)
        return { name, end_tag, body, closers: closer ? [...closers, closer] : closers }
      }
      const wrapper = WRAPPERS.at(text, at, final)
      if (typeof wrapper !== 'object') return wrapper
      closers.push(wrapper.meaning)
      at = wrapper.end
    }
    return undefined
  }
}
