/** Longer gaps end a phrase, which keeps the work at each place in a text constant. */
const MAX_GAP = 64
const GAP = new Set(' \t\r\n"\'')

interface Node<Meaning> {
  next: Map<string, Node<Meaning>>
  allowsGap?: boolean
  meaning?: Meaning
}

/** `undecided` means that the text ends where more of it could change the answer. */
export type Match<Found> = Found | 'undecided' | undefined

/**
 * Finds phrases in a text that is still arriving. A space in a phrase stands for any whitespace and quotes, or none.
 */
export class Phrases<Meaning> {
  readonly #root: Node<Meaning> = { next: new Map() }

  constructor(entries: Iterable<readonly [phrase: string, meaning: Meaning]>) {
    for (const [phrase, meaning] of entries) {
      let node = this.#root
      for (const character of phrase) {
        if (character === ' ') node.allowsGap = true
        else {
          const child = node.next.get(character) ?? { next: new Map() }
          node.next.set(character, child)
          node = child
        }
      }
      node.meaning = meaning
    }
  }

  /** The longest phrase that starts at `start`. */
  at(text: string, start: number, final: boolean): Match<{ meaning: Meaning; end: number }> {
    let node = this.#root
    let found: { meaning: Meaning; end: number } | undefined
    for (let at = start, gap = 0; at < text.length; at++) {
      const character = text.charAt(at)
      const child = node.next.get(character)
      if (child) {
        node = child
        gap = 0
      } else if (!node.allowsGap || !GAP.has(character) || ++gap > MAX_GAP) return found
      if (node.meaning !== undefined) found = { meaning: node.meaning, end: at + 1 }
      if (node.next.size === 0 && !node.allowsGap) return found
    }
    return final ? found : 'undecided'
  }
}
