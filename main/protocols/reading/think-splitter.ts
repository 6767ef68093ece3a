export const THINK = '<think>'

/** The tags that models put around their reasoning, each with its closing tag. */
const TAGS = new Map([
  ...['think', 'thinking', 'thought', 'reasoning', 'seed:think', 'mm:think'].map(
    (name) => [`<${name}>`, `</${name}>`] as const,
  ),
  ['[THINK]', '[/THINK]'],
  ['◁think▷', '◁/think▷'],
])
const OPENING_TAGS = [...TAGS.keys()]

export function closingTag(tag: string): string {
  return TAGS.get(tag) ?? '</think>'
}

/** `tag` is the opening tag if the piece is reasoning, and unset if it is text. */
type Deliver = (piece: string, tag?: string) => void

export interface SplitterSettings {
  starts_in_reasoning?: boolean
  /** Whether the prompt mentions a tag, such as `<reasoning>`. Its element is then part of the answer. */
  isAskedFor?: (tag: string) => boolean
}

/**
 * Splits a leading element of reasoning from the text after it, wherever the chunks break. A later tag is ordinary
 * text. Leading whitespace is buffered, since it does not count as output by itself.
 */
export class ThinkSplitter {
  readonly #settings: SplitterSettings
  readonly #deliver: Deliver
  #state: 'opening' | 'reasoning' | 'after' | 'text' = 'opening'
  #tag = THINK
  #space = ''
  /** What may yet turn out to be a tag. */
  #held = ''

  constructor(settings: SplitterSettings, deliver: Deliver) {
    this.#settings = settings
    this.#deliver = deliver
  }

  feed(piece: string): void {
    if (this.#state === 'text') return this.#deliver(piece)
    const text = this.#held + piece
    this.#held = ''
    if (this.#state === 'opening') this.#open(text)
    else if (this.#state === 'reasoning') this.#reason(text)
    else if (text.trim() !== '') {
      this.#state = 'text'
      this.#deliver(text.trimStart())
    }
  }

  flush(): void {
    if (this.#held === '') return
    if (this.#state === 'opening') this.#state = 'text'
    this.#deliver(this.#space + this.#held, this.#state === 'text' ? undefined : this.#tag)
    this.#space = this.#held = ''
  }

  #open(text: string): void {
    const visible = text.trimStart()
    this.#space += text.slice(0, text.length - visible.length)
    if (OPENING_TAGS.some((tag) => visible.length < tag.length && tag.startsWith(visible))) {
      this.#held = visible
      return
    }
    const tag = OPENING_TAGS.find((opening) => visible.startsWith(opening) && this.#isReasoning(opening))
    const rest = tag ? visible.slice(tag.length) : this.#space + visible
    this.#tag = tag ?? THINK
    this.#space = ''
    this.#state = tag || this.#settings.starts_in_reasoning ? 'reasoning' : 'text'
    this.feed(rest)
  }

  #isReasoning(tag: string): boolean {
    const { starts_in_reasoning, isAskedFor } = this.#settings
    return tag === THINK || !(starts_in_reasoning || isAskedFor?.(tag))
  }

  #reason(text: string): void {
    const close = closingTag(this.#tag)
    const end = text.indexOf(close)
    if (end >= 0) {
      this.#deliver(text.slice(0, end), this.#tag)
      this.#state = 'after'
      return this.feed(text.slice(end + close.length))
    }
    const bracket = text.lastIndexOf(close.charAt(0))
    const safe = bracket >= 0 && close.startsWith(text.slice(bracket)) ? bracket : text.length
    this.#held = text.slice(safe)
    this.#deliver(text.slice(0, safe), this.#tag)
  }
}
