// An error often quotes the request, and a tool named `list_overdue_invoices` says nothing about the account's balance.
import { IMPLIED_STATUSES, MESSAGE_RULES } from './error-rules.ts'

const MASK = '…'
/** Each search reads the whole request, which may be many megabytes. Past this many, a suspect counts as an echo. */
const MAX_SEARCHES = 40
/** So much of a passage is enough to tell where it came from. */
const SAMPLE_LENGTH = 40

const WORD = /[\w-]+/g
const QUOTED = /(?<![a-z])(?:'[^'\n]{1,500}'|"[^"\n]{1,500}"|`[^`\n]{1,500}`)|[“「][^“”「」\n]{1,500}[”」]/gi
const COLON = /[:：] ?/g

const RULES = [...MESSAGE_RULES.map(({ pattern }) => pattern), ...IMPLIED_STATUSES.map(([pattern]) => pattern)]

const matchesRule = (text: string): boolean => RULES.some((rule) => rule.test(text))

/** The endpoint's own words: those that could decide what an error is are masked where they came from the `sent` JSON. */
export function maskEchoes(text: string, sent: string): string {
  let searches = 0
  const occurs = (json: string): boolean => ++searches > MAX_SEARCHES || sent.includes(json)
  const isName = (word: string): boolean => occurs(`"${word}"`)
  const isPassage = (text: string): boolean => occurs(JSON.stringify(text.slice(0, SAMPLE_LENGTH)).slice(1, -1))

  const lines = text.split('\n')
  const message = lines.find((line) => /\s/.test(line))

  function mask(line: string): string {
    if (!matchesRule(line)) return line
    // An echo is introduced. A message that is in the request from its start is an earlier error, pasted into the prompt.
    if (/\s/.test(line) && isPassage(line)) return line === message ? line : MASK
    const rest = line
      .replace(WORD, (word) => (matchesRule(word) && isName(word) ? MASK : word))
      .replace(QUOTED, (quoted) => (isPassage(quoted.slice(1, -1)) ? `'${MASK}'` : quoted))
    for (const { index, 0: colon } of rest.matchAll(COLON)) {
      const passage = rest.slice(index + colon.length)
      if (!matchesRule(passage) || searches > MAX_SEARCHES) break
      if (isPassage(passage)) return rest.slice(0, index + colon.length) + MASK
    }
    return rest
  }
  return sent === '' ? text : lines.map(mask).join('\n')
}
