import { createParser, type EventSourceParser } from 'eventsource-parser'

export const MAX_REPLY_BYTES = 64 * 2 ** 20

/**
 * The parser builds an Error for each stray line, which is slow. With more than this, the body is not an event stream.
 */
const MAX_STRAY_LINES = 20_000

/**
 * Splits a body into event-stream frames and whatever is not in a frame, deciding by the text and never by its
 * content type. So a JSON body or a web page is all "unframed", and so is a bare error at the end of a stream.
 */
export class BodyParser {
  frames = 0
  readonly #events: EventSourceParser
  readonly #unframed: string[] = []
  #form: 'unknown' | 'document' | 'stream' = 'unknown'
  #partialLine = ''
  #strayLines = 0

  constructor(onFrame: (data: string, event: string | undefined) => void) {
    this.#events = createParser({
      onEvent: ({ data, event }) => {
        this.frames++
        onFrame(data, event)
      },
      onError: ({ type, line }) => {
        if (++this.#strayLines > MAX_STRAY_LINES) this.#form = 'document'
        if (type === 'unknown-field') this.#unframed.push(`${line}\n`)
      },
    })
  }

  /** Returns and clears the text that has arrived outside frames. */
  takeUnframed(): string {
    return this.#unframed.length === 0 ? '' : this.#unframed.splice(0).join('').trim()
  }

  feed(piece: string): void {
    let text = piece
    if (this.#form === 'unknown') {
      text = text.trimStart()
      if (text === '') return
      this.#form = '{[<'.includes(text.charAt(0)) ? 'document' : 'stream'
    }
    if (this.#form === 'document') return void this.#unframed.push(text)
    // The parser reports a stray line only if it gets that line whole.
    const end = text.endsWith('\n') ? text.length : Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1
    if (end === 0) return void (this.#partialLine += text)
    const lines = this.#partialLine + text.slice(0, end)
    this.#partialLine = text.slice(end)
    this.#events.feed(lines)
  }

  /** Delivers a last frame that lacks its blank line. */
  end(): void {
    if (this.#form === 'stream') this.#events.feed(`${this.#partialLine}\n\n`)
  }
}
