// Reads, from an endpoint's refusal, the output limit that it would take in place of the one that was `sent`,
// and its context window.

/** Digits inside a model's name or a request's id are no limit. */
const NUMBER = /(?<![\w.-])(?:\d{1,3}(?:,\d{3}){1,3}|\d+)(?![\w-])/g
/** Smaller numbers in a refusal are statuses and the bottoms of ranges. */
const LOWEST_NAMED_LIMIT = 512
/** With less room than this, or an eighth of a small window, an agent is better off compacting its history. */
const LEAST_ROOM = 1024

const NAMES_THE_PROMPT =
  /\b(?:inputs?|prompts?|messages)[\s`'"_]{1,3}(?:tokens|length)|tokens (?:in|from|of) the (?:input|prompt|messages)|\bin the messages|text input|prompt (?:contains|has)|输入|剩余/i

const NAMES_THE_ROOM =
  /(\d+) (?:\w+ ){0,3}(?:remain|left\b|available)|(?:remaining|available (?:output|tokens)|剩余)\D{0,30}(\d+)/i

/** The ways to name the context window. The first that matches is used. */
const WINDOW = [
  /\+[^<>\n]{1,60}(?:>|<=|≤) ?(\d+)/,
  /(?:context[ _](?:length|window|size|limit)|token limit|max_model_len|max_total_tokens|max_seq_len|上下文(?:长度|窗口))[^\d.\n]{0,40}(\d+)/i,
  /(\d+)[- ](?:tokens? )?(?:maximum )?context/i,
]
const TOTAL = /(?:requested:?|total(?: of|:)?)(?: about| at least)? (\d+)/gi

/** An error's code and id have lines of their own. */
function sentenceOf(said: string): string {
  const lines = said.split('\n').filter((line) => /[a-z]{3}|\p{Script=Han}/iu.test(line))
  return lines.join('\n').replaceAll(NUMBER, (digits) => digits.replaceAll(',', ''))
}

const numbersIn = (sentence: string): number[] => Array.from(sentence.matchAll(NUMBER), Number)

/** The highest limit that the model takes, whatever the prompt. */
export function highestLimit(said: string, sent: number): number | undefined {
  const sentence = sentenceOf(said)
  if (NAMES_THE_PROMPT.test(sentence) || /budget|remain|\bleft\b|available/i.test(said)) return undefined
  // Take the highest: a limit that is still too high is refused again, but one that is too low would go unnoticed.
  const limit = Math.max(...numbersIn(sentence).filter((number) => number < sent)) - Number(/exclusive/i.test(said))
  return limit >= LOWEST_NAMED_LIMIT ? limit : undefined
}

/** Ways to name the window in a refusal of the prompt alone. */
const PROMPT_LIMIT = [
  /\d(?: tokens)? ?> ?(\d+)/,
  /(?:tokens allowed|(?:maximum|max) (?:prompt|input|model) (?:length|tokens)|\blimit(?: of| is|:)|supports up to|n_ctx)[^\d.\n]{0,12}(\d+)/i,
  /input length should be \[\d+, ?(\d+)/i,
] as const

/** The context window that a refusal of a long prompt names. */
export function namedWindow(said: string): number | undefined {
  const sentence = sentenceOf(said)
  const [compared, ...worded] = PROMPT_LIMIT
  return [compared, ...WINDOW, ...worded].map((pattern) => Number(pattern.exec(sentence)?.[1])).find(Boolean)
}

/** What this prompt leaves of the context window. Undefined if the prompt itself does not fit. */
export function roomLeft(said: string, sent: number): number | undefined {
  const sentence = sentenceOf(said)
  // Moonshot names only the total. Otherwise, a refusal that does not quote the limit is about the prompt alone.
  if (!numbersIn(sentence).includes(sent) && !/\(requested: \d/.test(sentence)) return undefined
  const window = WINDOW.map((pattern) => Number(pattern.exec(sentence)?.[1])).find(Boolean)
  const [, before, after] = NAMES_THE_ROOM.exec(sentence) ?? []
  const named = Number(before ?? after)
  const room = named < sent ? named : window && roomIn(window, sentence, sent)
  return room && room >= Math.min(LEAST_ROOM, (window ?? Infinity) / 8) && room < sent ? room : undefined
}

function roomIn(window: number, sentence: string, sent: number): number | undefined {
  const guess = Math.floor(Math.min(sent / 2, window / 4))
  const totals = Array.from(sentence.matchAll(TOTAL), ([, digits]) => Number(digits))
  const total = totals.find((number) => number !== sent && number > window)
  if (!total && !NAMES_THE_PROMPT.test(sentence)) return sent >= window ? guess : undefined
  const others = numbersIn(sentence).filter((number) => ![window, sent, window - sent].includes(number))
  const room = window - (total ? total - sent : Math.max(0, ...others))
  // vLLM stops counting once the prompt is too long for the limit, so its count says only that there is less room.
  return room === sent - 1 || /\d characters/.test(sentence) ? guess : room
}
