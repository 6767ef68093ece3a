/** Takes a call's body piece by piece, and returns the offset in the piece where the body ends, if it does. */
export type EndFinder = (piece: string) => number | undefined

export function endOfElement(tag: string): EndFinder {
  let tail = ''
  return (piece) => {
    const text = tail + piece
    const at = text.indexOf(tag)
    if (at >= 0) return at + tag.length - tail.length
    tail = text.slice(-tag.length)
    return undefined
  }
}

/** An object ends with its last brace or, where the model forgot that, before the tag or fence that wraps it. */
export function endOfObject(closers: string[]): EndFinder {
  const stops = new Set(closers.map((closer) => closer.charAt(0)).filter((first) => '<`'.includes(first)))
  let depth = 0
  let quote = ''
  let escaped = false
  return (piece) => {
    for (let at = 0; at < piece.length; at++) {
      const character = piece.charAt(at)
      if (escaped) escaped = false
      else if (quote) {
        escaped = character === '\\'
        if (character === quote) quote = ''
      } else if (character === '"' || character === "'") quote = character
      else if (character === '{') depth++
      else if (character === '}' && --depth === 0) return at + 1
      else if (stops.has(character)) return at
    }
    return undefined
  }
}
