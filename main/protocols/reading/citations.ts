import type { Citation, WebSource } from '#shared/neutral.ts'

/** Placing a citation searches the text, so their number is bounded. Vendors send a few dozen. */
const MAX_CITATIONS = 500

/** Only web pages count as sources. One without a title is named after its host. */
export function webSources(sources: readonly WebSource[]): WebSource[] {
  return sources.flatMap(({ url, title }) => {
    const parsed = URL.parse(url)
    return parsed && /^https?:$/.test(parsed.protocol) ? [{ url, title: title || parsed.hostname }] : []
  })
}

/**
 * A reply's citations. Each vendor measures text in its own unit and from its own start, so a citation is given with the
 * passage that it supports, and placed when the block that holds the passage ends.
 */
export class Citations {
  readonly #sources: WebSource[] = []
  #unplaced: (WebSource & { passage: string; quote?: string })[] = []

  /** Every page that has been cited, once. */
  get sources(): WebSource[] {
    return [...new Map(this.#sources.map((source) => [source.url, source])).values()]
  }

  /** `quote` is what the source says. */
  add(cited: WebSource, passage: string, quote?: string): void {
    const [source] = this.#sources.length < MAX_CITATIONS ? webSources([cited]) : []
    if (!source) return
    this.#sources.push(source)
    this.#unplaced.push({ ...source, passage, ...(quote && { quote }) })
  }

  /** Takes the citations whose passages are in `text`. */
  placeIn(text: string): Citation[] | undefined {
    if (this.#unplaced.length === 0) return undefined
    const placed: Citation[] = []
    this.#unplaced = this.#unplaced.filter(({ passage, ...source }) => {
      // Citations come in order, and one page may be cited twice with the same words.
      const last = placed.at(-1)
      const later = text.indexOf(passage, last?.url === source.url ? last.end : last?.start)
      const start = later < 0 ? text.indexOf(passage) : later
      if (start >= 0) placed.push({ ...source, start, end: start + passage.length })
      return start < 0
    })
    return placed.length > 0 ? placed : undefined
  }
}
