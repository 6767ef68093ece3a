// An error often quotes the request, and a tool named `list_overdue_invoices` says nothing about the account's balance.
import { IMPLIED_STATUSES, MESSAGE_RULES } from './error-rules.ts'

const MASK = '…'
/** Each search reads the whole request, which may be many megabytes. Past this many, text is assumed to be an echo. */
const MAX_SEARCHES = 40
/** This many characters are enough to find a passage in the request. */
const SAMPLE_LENGTH = 40

const WORD = /[\w-]+/g
const QUOTED = /(?<![a-z])(?:'[^'\n]{1,500}'|"[^"\n]{1,500}"|`[^`\n]{1,500}`)|[“「][^“”「」\n]{1,500}[”」]/gi
const COLON = /[:：] ?/g

const RULES = [...MESSAGE_RULES.map(({ pattern }) => pattern), ...IMPLIED_STATUSES.map(([pattern]) => pattern)]

const matchesRule = (text: string): boolean => RULES.some((rule) => rule.test(text))

/** Masks the parts of an error message that would match a rule but were only quoted from the request, `sent`. */
export function maskEchoes(text: string, sent: string): string {
  let searches = 0
  const occurs = (json: string): boolean => ++searches > MAX_SEARCHES || sent.includes(json)
  const isName = (word: string): boolean => occurs(`"${word}"`)
  const isPassage = (text: string): boolean => occurs(JSON.stringify(text.slice(0, SAMPLE_LENGTH)).slice(1, -1))

  const lines = text.split('\n')
  const message = lines.find((line) => /\s/.test(line))

  function mask(line: string): string {
    if (!matchesRule(line)) return line
    // A real echo follows some words of the endpoint's own. If the whole message is in the request, the user pasted an
    // earlier error into the prompt, and it still counts.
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
