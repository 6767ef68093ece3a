const NAMES_THE_LIMIT = /\bmax_?(?:new|output|completion)?_?tokens|output tokens/i
const NAMES_THE_PROMPT = /\b(?:inputs?|prompt|messages)\W{1,3}tokens|tokens (?:in|from) the (?:input|prompt|messages)/i
/** Digits inside a model's name or a request's id are no limit. */
const NUMBER = /(?<![\w.-])(?:\d{1,3}(?:,\d{3}){1,3}|\d+)(?![\w-])/g
/** Smaller numbers in a refusal are statuses and the bottoms of ranges. */
const LOWEST_NAMED_LIMIT = 512

export interface NamedLimit {
  limit: number
  /** The limit is what this prompt leaves of the context window, so it does not apply to other requests. */
  dependsOnPrompt: boolean
}

/** Finds the output limit that an error message asks for, in place of the one that was `sent`. */
export function limitNamedIn(message: string, sent: number): NamedLimit | undefined {
  // An error's code and id have lines of their own.
  const sentence = message
    .split('\n')
    .filter((line) => /[a-z]{3}/i.test(line))
    .join('\n')
  if (!NAMES_THE_LIMIT.test(message) || /budget/i.test(message)) return undefined
  const numbers = Array.from(sentence.matchAll(NUMBER), ([digits]) => Number(digits.replaceAll(',', '')))
  const dependsOnPrompt = NAMES_THE_PROMPT.test(sentence)
  const others = numbers.filter((number) => number !== sent)
  // Take the highest: a limit that is still too high is refused again, but one that is too low would go unnoticed.
  const limit = dependsOnPrompt
    ? roomLeft(others)
    : Math.max(...others.filter((number) => number < sent)) - Number(/exclusive/i.test(message))
  return limit >= LOWEST_NAMED_LIMIT && limit < sent ? { limit, dependsOnPrompt } : undefined
}

/** Context window minus prompt size, if those are the only two numbers. Otherwise 0. */
function roomLeft(numbers: number[]): number {
  const [one = 0, other = 0, ...rest] = new Set(numbers)
  return other > 0 && rest.length === 0 ? Math.abs(one - other) : 0
}
