import { isDeepStrictEqual } from 'node:util'
import type { StopReason, ToolDefinition } from '#shared/neutral.ts'
import { type EndFinder, endOfElement, endOfObject } from './body-end.ts'
import { CallParser, type TextCall } from './call-parser.ts'
import { type Opening, Openings } from './openings.ts'

const MAX_CALLS = 15

/** Each candidate has to be parsed. After this many, the rest of the reply is treated as text. */
const MAX_CANDIDATES = 1000

/** A call cannot start in the middle of a word. */
const WORD = /[\w-]/
const SPACE = /\s/

/** What may be a call, while its body arrives. */
interface Candidate {
  opening: Opening
  lead: string
  body: string
  findEnd: EndFinder
}

/**
 * Takes calls out of a reply's text and lets the rest through, however the pieces are split. Only what may still be a
 * call is held back, and a body is never searched twice, so the time is in proportion to the text.
 */
export class TextCallRecogniser {
  readonly #openings: Openings
  readonly #parser: CallParser
  readonly #calls: TextCall[][] = []
  #candidate: Candidate | undefined
  #candidates = 0
  /** What may yet turn out to be an opening or a closer. */
  #held = ''
  #inWord = false
  /**
   * Whitespace since the start or the last call, which is dropped if a call follows. Undefined once there is other
   * text.
   */
  #gap: string | undefined = ''
  #closers: string[] = []
  #visible = ''

  constructor(tools: ToolDefinition[]) {
    this.#openings = new Openings(tools.map(({ name }) => name))
    this.#parser = new CallParser(tools)
  }

  /** Returns the text that is now known not to be part of a call. With `final`, a partial opening counts as text. */
  feed(piece: string, final = false): string {
    let text = this.#held + piece
    this.#held = ''
    while (text !== '') text = this.#candidate ? this.#readBody(this.#candidate, text) : this.#readText(text, final)
    const visible = this.#visible
    this.#visible = ''
    return visible
  }

  /** Ends the reply. A call left open is repaired only if the model itself stopped there. */
  end(ending: StopReason): { text: string; cut: boolean } {
    const text = this.feed('', true)
    const open = this.#candidate
    if (!open) return { text, cut: false }
    const cut = ending === 'max_tokens' && this.#parser.namesTool(open.opening, open.body)
    if (!cut) this.#settle(open, ending === 'stop' || ending === 'tool_use')
    return { text: text + this.feed(''), cut }
  }

  /** The calls found, without repeats of each other or of those that the endpoint made `native`. */
  calls(native: TextCall[]): TextCall[] {
    const distinct: TextCall[] = []
    for (const call of this.#calls.flat().slice(0, MAX_CANDIDATES)) {
      const same = ({ name, input }: TextCall): boolean => name === call.name && isDeepStrictEqual(input, call.input)
      if (!distinct.some(same) && !native.slice(0, MAX_CALLS).some(same) && distinct.push(call) === MAX_CALLS) break
    }
    return distinct
  }

  /** Reads up to the next body, and gives what is left. */
  #readText(text: string, final: boolean): string {
    let start = 0
    if (this.#gap !== undefined) {
      const inList = this.#closers.length > 0
      while (start < text.length && (SPACE.test(text.charAt(start)) || (inList && text[start] === ','))) start++
      this.#gap += text.slice(0, start)
      if (start === text.length) return ''
      const closer = this.#closers.at(-1)
      if (closer && text.startsWith(closer, start)) {
        this.#closers.pop()
        this.#gap = ''
        return text.slice(start + closer.length)
      }
      if (!final && closer?.startsWith(text.slice(start))) return this.#hold(text.slice(start))
    }
    for (let at = start; at < text.length && this.#candidates < MAX_CANDIDATES; at++) {
      const isWord = WORD.test(text.charAt(at))
      const opening = isWord && this.#inWord ? undefined : this.#openings.at(text, at, final)
      if (opening) {
        this.#show(text.slice(start, at))
        if (opening === 'undecided') return this.#hold(text.slice(at))
        const findEnd = opening.end_tag
          ? endOfElement(opening.end_tag)
          : endOfObject([...this.#closers, ...opening.closers])
        this.#candidate = { opening, lead: text.slice(at, opening.body), body: '', findEnd }
        return text.slice(opening.body)
      }
      this.#inWord = isWord
    }
    this.#show(text.slice(start))
    return ''
  }

  #readBody(candidate: Candidate, text: string): string {
    const end = candidate.findEnd(text)
    candidate.body += text.slice(0, end)
    if (end === undefined) return ''
    this.#settle(candidate, true)
    return text.slice(end)
  }

  #settle({ opening, lead, body }: Candidate, whole: boolean): void {
    this.#candidate = undefined
    this.#candidates++
    this.#inWord = false
    const calls = whole ? this.#parser.parse(opening, body) : []
    if (calls.length === 0) return this.#show(lead + body)
    this.#calls.push(calls)
    this.#closers.push(...opening.closers)
    this.#gap = ''
  }

  #hold(text: string): string {
    this.#held = text
    return ''
  }

  #show(text: string): void {
    if (text === '') return
    this.#visible += (this.#gap ?? '') + text
    this.#gap = undefined
    this.#closers = []
  }
}
