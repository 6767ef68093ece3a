// The few kinds of instruction that the demo understands. It knows only the words that it was sent.
const MAX_NUMBERS = 500

const PARAGRAPH =
  'I am a scripted demo, so I have only this one paragraph to offer, whatever the subject may be. ' +
  'It arrives word by word, at about the pace of a real model, and it is just long enough to be timed. ' +
  'Add your own endpoint, ask it the same thing, and you will get an answer that is worth the reading.'

type Rule = (text: string) => string | undefined

const RULES: Rule[] = [
  (text) => /\bcopy the text below\b.*\n+([^]+)/i.exec(text)?.[1],
  (text) => /\b(?:say only|answer with the word) "?(\w+)/i.exec(text)?.[1],
  (text) => (/\babout \d+ words\b/i.test(text) ? PARAGRAPH : undefined),
  (text) => {
    const subject = /\bwhat is ([\w' ]{1,80})\?/i.exec(text)?.[1]
    return subject && new RegExp(`${subject} is (\\w+)`, 'i').exec(text)?.[1]
  },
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
