import { isObject, type JsonObject } from '#shared/json.ts'
import { parseBounded } from './bounded-json.ts'

const PLACEHOLDER = /^(?:\s*(?:\{\s*\}|null|"")){1,8}\s*(?=\{|$)/

/**
 * A tool call's arguments, as they arrive. Relays put an empty object before or after the real arguments, or send them
 * twice. A piece that may be such a surplus is held until what follows shows whether it is.
 */
export class CallArguments {
  /** What is certain so far. It only grows, so it can be streamed. */
  text = ''
  #held = ''

  /** Nothing has arrived, not even a placeholder. */
  get isEmpty(): boolean {
    return this.text === '' && this.#held === ''
  }

  /** What has arrived is an object by itself. */
  get isWhole(): boolean {
    return this.text === '' ? !this.isEmpty : this.text.endsWith('}') && isObject(parseBounded(this.text))
  }

  /** Returns what the piece adds to `text`. */
  append(piece: string): string {
    return this.text === '' ? this.#begin(piece) : this.#continue(piece)
  }

  /** The part of the complete arguments that has not arrived yet. */
  restOf(whole: string): string {
    return this.text === '' ? whole : whole.replace(PLACEHOLDER, '').slice(this.text.length + this.#held.length)
  }

  /** The arguments, with the last addition to `text`. Returns undefined if they are not a valid JSON object. */
  end(): { input: JsonObject; rest: string } | undefined {
    if (this.text === '') return { input: {}, rest: this.#held }
    for (const rest of new Set(['', this.#held])) {
      const input = parseArguments(this.text + rest)
      if (input) return { input, rest }
    }
    return undefined
  }

  #begin(piece: string): string {
    const real = piece.replace(PLACEHOLDER, '')
    if (real.trim() !== '') [this.text, this.#held] = [real, '']
    else if (real !== piece) this.#held = '{}'
    return this.text
  }

  #continue(piece: string): string {
    const maybeSurplus = piece === '{}' || piece === this.text || piece === ''
    this.#held += piece
    if (maybeSurplus) return ''
    const added = this.#held
    this.#held = ''
    this.text += added
    return added
  }
}

function parseArguments(text: string): JsonObject | undefined {
  const parsed = parseBounded(text)
  // Some relays encode the arguments twice, and some write null for none.
  const input = typeof parsed === 'string' ? parseBounded(parsed) : parsed === null ? {} : parsed
  return isObject(input) ? input : undefined
}
