// The few kinds of instruction that the demo understands. Each answer is made from the words that it was sent.
const MAX_NUMBERS = 500

type Rule = (text: string) => string | undefined

const RULES: Rule[] = [
  (text) => /\bcopy the text below\b.*\n+([^]+)/i.exec(text)?.[1],
  (text) => /\bsay only (\w+)/i.exec(text)?.[1],
  (text) => {
    const [, from, to] = /\b(?:count|numbers) from (\d{1,9}) (?:up )?to (\d{1,9})/i.exec(text) ?? []
    const length = Math.min(Number(to) - Number(from) + 1, MAX_NUMBERS)
    return length > 0 ? Array.from({ length }, (_, step) => Number(from) + step).join(' ') : undefined
  },
  (text) => (/\bcodes?\b/i.test(text) ? text.match(/\b[A-Z]\d{4,}\b/g)?.join(' ') : undefined),
]

/** Undefined if the text asks for nothing that the demo can do. */
export function follow(text: string): string | undefined {
  return RULES.map((rule) => rule(text)).find(Boolean)
}
