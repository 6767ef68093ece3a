// Compares prompts as their client wrote them, since the neutral format leaves out things that a cache does see.
import { hash } from 'node:crypto'
import type { PromptDifference, PromptSection } from '#shared/capture.ts'
import { isObject, type JsonObject } from '#shared/json.ts'

/** In the order that caches read them, with each protocol's names for them. */
const SECTIONS: [PromptSection, string[]][] = [
  ['tools', ['tools']],
  ['system', ['system', 'instructions', 'systemInstruction', 'system_instruction']],
  ['messages', ['messages', 'input', 'contents']],
]
const CACHE_MARKERS = new Set(['cache_control', 'prompt_cache_breakpoint'])
/** What these hold is shown to the model as JSON, so the order of its keys counts, and nothing in it is a marker. */
const VERBATIM = new Set(['input_schema', 'parameters', 'parametersJsonSchema', 'input', 'args', 'response'])
const LISTS_OF_BLOCKS = new Set(['content', 'parts'])
const TEXT_TYPES = new Set<unknown>(['text', 'input_text', 'output_text'])
const EXCERPT = { lead: 60, rest: 120 }
const OUTLINE_VALUES = 500

/** One value of a prompt. */
interface Leaf {
  section: PromptSection
  path: string
  /** The path, but the same for a plain string and for the one block of text that it stands for. */
  place: string
  text: string
}

export type Prompt = Leaf[]

/** The sizes of a prompt's longest values, by their digests. */
export interface Outline {
  model: string
  sizes: Record<string, number>
}

export function readPrompt(body: JsonObject): Prompt {
  const leaves: Leaf[] = []
  function visit(section: PromptSection, value: unknown, path: string, place: string, isVerbatim: boolean): void {
    if (Array.isArray(value)) {
      value.forEach((item, at) => visit(section, item, `${path}[${at}]`, `${place}[${at}]`, isVerbatim))
    } else if (isObject(value)) {
      const own = section === 'messages' && /^(system|developer)$/.test(String(value.role)) ? 'system' : section
      for (const key of isVerbatim ? Object.keys(value) : keysInOrder(value)) {
        const isShorthand = !isVerbatim && key === 'content' && typeof value[key] === 'string'
        const inner = `${place}.${key}${isShorthand ? '[0].text' : ''}`
        visit(own, value[key], `${path}.${key}`, inner, isVerbatim || VERBATIM.has(key))
      }
    } else if (isVerbatim || (value !== null && value !== undefined)) {
      leaves.push({ section, path, place, text: typeof value === 'string' ? value : JSON.stringify(value) })
    }
  }
  for (const [section, fields] of SECTIONS) {
    for (const field of fields) {
      const value = body[field]
      visit(section, value, field, typeof value === 'string' ? `${field}[0].text` : field, false)
    }
  }
  return leaves
}

/** Blocks come last, so that one more of them is growth. */
function keysInOrder(value: JsonObject): string[] {
  return Object.keys(value)
    .filter((key) => !CACHE_MARKERS.has(key) && !(key === 'type' && TEXT_TYPES.has(value.type)))
    .toSorted((a, b) => Number(LISTS_OF_BLOCKS.has(a)) - Number(LISTS_OF_BLOCKS.has(b)) || (a < b ? -1 : 1))
}

export function outlineOf(prompt: Prompt, model: string): Outline {
  const longest = prompt
    .filter(({ place }) => !/\.(role|type)$/.test(place))
    .toSorted((a, b) => b.text.length - a.text.length)
    .slice(0, OUTLINE_VALUES)
  return {
    model,
    sizes: Object.fromEntries(longest.map(({ text }) => [hash('sha256', text).slice(0, 12), text.length])),
  }
}

/**
 * The call that this one follows: of those for the same model or with something in common, the one that shares the
 * most. So an agent's helper calls, which have prompts of their own, are passed over. `earlier` has the latest first.
 */
export function predecessorOf<Call extends { outline: Outline }>(own: Outline, earlier: Call[]): Call | undefined {
  const scored = earlier.map((call) => {
    const { model, sizes } = call.outline
    const shared = Object.entries(own.sizes).reduce((sum, [digest, size]) => sum + (digest in sizes ? size : 0), 0)
    return { call, score: model === own.model ? 2 * shared + 1 : shared }
  })
  return scored.filter(({ score }) => score > 0).toSorted((a, b) => b.score - a.score)[0]?.call
}

export function comparePrompts(
  earlier: Prompt,
  later: Prompt,
): { kind: 'same' | 'grew' | 'shrank' } | ({ kind: 'changed' } & PromptDifference) {
  const at = earlier.findIndex(({ place, text }, nth) => later[nth]?.place !== place || later[nth].text !== text)
  const [was, is] = [earlier[at], later[at]]
  if (!was) return { kind: later.length > earlier.length ? 'grew' : 'same' }
  if (!is) return { kind: 'shrank' }

  const isEdit = was.place === is.place
  const isRemoval = !isEdit && !later.some(({ place }) => place === was.place)
  const offset = isEdit ? commonLength(was.text, is.text) : 0
  const excerpt = (text: string, from: number, to: number): string => text.slice(Math.max(0, from), to).toWellFormed()
  const rest = ({ text }: Leaf): string => excerpt(text, offset, offset + EXCERPT.rest)
  const { section, path } = isRemoval ? was : is
  return {
    kind: 'changed',
    section,
    path,
    lead: excerpt(is.text, offset - EXCERPT.lead, offset),
    before: isEdit || isRemoval ? rest(was) : null,
    after: isRemoval ? null : rest(is),
    shared: (sizeOf(later.slice(0, at)) + offset) / Math.max(1, sizeOf(later)),
  }
}

const sizeOf = (prompt: Prompt): number => prompt.reduce((sum, { text }) => sum + text.length, 0)

/** It never ends inside a character. */
function commonLength(a: string, b: string): number {
  let length = 0
  while (length < a.length && a[length] === b[length]) length++
  return /[\ud800-\udbff]/.test(a[length - 1] ?? '') ? length - 1 : length
}
