const OPEN = '<think>'
const CLOSE = '</think>'

type Deliver = (type: 'text' | 'reasoning', piece: string) => void

/**
 * Splits a leading `<think>` element from the text after it, wherever the chunks break. A later tag is ordinary text.
 * Leading whitespace is buffered, since it does not count as output by itself.
 */
export class ThinkSplitter {
  readonly #deliver: Deliver
  readonly #startsInReasoning: boolean
  #state: 'opening' | 'reasoning' | 'after' | 'text' = 'opening'
  #space = ''
  /** What may yet turn out to be a tag. */
  #held = ''

  constructor(deliver: Deliver, startsInReasoning: boolean) {
    this.#deliver = deliver
    this.#startsInReasoning = startsInReasoning
  }

  feed(piece: string): void {
    if (this.#state === 'text') return this.#deliver('text', piece)
    const text = this.#held + piece
    this.#held = ''
    if (this.#state === 'opening') this.#open(text)
    else if (this.#state === 'reasoning') this.#reason(text)
    else if (text.trim() !== '') {
      this.#state = 'text'
      this.#deliver('text', text.trimStart())
    }
  }

  flush(): void {
    if (this.#held === '') return
    if (this.#state === 'opening') this.#state = 'text'
    this.#deliver(this.#state === 'text' ? 'text' : 'reasoning', this.#space + this.#held)
    this.#space = this.#held = ''
  }

  #open(text: string): void {
    const visible = text.trimStart()
    this.#space += text.slice(0, text.length - visible.length)
    if (visible.length < OPEN.length && OPEN.startsWith(visible)) {
      this.#held = visible
      return
    }
    const tagged = visible.startsWith(OPEN)
    const rest = tagged ? visible.slice(OPEN.length) : this.#space + visible
    this.#space = ''
    this.#state = tagged || this.#startsInReasoning ? 'reasoning' : 'text'
    this.feed(rest)
  }

  #reason(text: string): void {
    const end = text.indexOf(CLOSE)
    if (end >= 0) {
      this.#deliver('reasoning', text.slice(0, end))
      this.#state = 'after'
      return this.feed(text.slice(end + CLOSE.length))
    }
    const bracket = text.lastIndexOf('<')
    const safe = bracket >= 0 && CLOSE.startsWith(text.slice(bracket)) ? bracket : text.length
    this.#held = text.slice(safe)
    this.#deliver('reasoning', text.slice(0, safe))
  }
}
