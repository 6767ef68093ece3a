// What the checks of an endpoint's behaviour have in common.
import { asModelbayError, type ModelbayError } from '#shared/errors.ts'
import type { Verdict } from '#shared/inspection.ts'
import { type ModelRequest, userMessage } from '#shared/neutral.ts'
import { Unaffordable } from '../allowance.ts'
import type { Outcome } from '../check.ts'
import { failureOf, say } from '../evidence.ts'
import { prose } from '../prose.ts'
import type { Answer, Session } from '../session.ts'

const FILLER_TOKENS = 150
const QUESTION = 'Answer with the word "ready".'

export const asking = (text: string): ModelRequest => ({ messages: [userMessage(text)] })

export const billed = ({ reply }: Answer): number | null => reply.usage.input_tokens

export const isRefusal = ({ code }: ModelbayError): boolean =>
  code === 'MODEL_FEATURE_UNSUPPORTED' || code === 'MODEL_INVALID_REQUEST'

/** Whether Modelbay changed such a field, by a mend or by the model's options. What was not sent was not ignored. */
export function wasChanged({ subject }: Session, { adjustments }: Pick<Answer, 'adjustments'>, field: RegExp): boolean {
  const replaced = JSON.stringify(subject.snapshot.options.extra_body ?? {}).match(/"[^"]*":/g) ?? []
  return [...adjustments.map((one) => one.field), ...replaced].some((name) => field.test(name))
}

const askPlainly = (session: Session): Promise<Answer> => session.ask(asking(QUESTION), { unmended: true })

/** Returns the error if it is a refusal of the feature. Throws if it is another error, or a plain request fails too. */
export async function requireRefusal(session: Session, thrown: unknown): Promise<ModelbayError> {
  const error = asModelbayError(thrown)
  if (!isRefusal(error)) throw thrown
  await session.shared(askPlainly)
  return error
}

export async function refused(session: Session, thrown: unknown, key = 'refused'): Promise<Outcome> {
  return { verdict: 'unsupported', sentence: say(key), evidence: [failureOf(await requireRefusal(session, thrown))] }
}

async function billsByLength(session: Session): Promise<boolean> {
  const short = billed(await session.shared(askPlainly))
  const { paragraphs } = await prose(FILLER_TOKENS)
  const long = billed(await session.ask(asking([...paragraphs, QUESTION].join('\n\n')), { unmended: true }))
  return short !== null && long !== null && long - short > FILLER_TOKENS / 2
}

/** An unchanged bill is evidence only where the bill follows the prompt. */
export const billFollowsPrompt = (session: Session): Promise<boolean> => session.shared(billsByLength)

const WORST_FIRST: Verdict[] = ['fault', 'unsupported', 'unknown', 'ok']

/** A check gets the worst verdict of its parts, and the evidence of all of them. */
export function worstOf(parts: [Outcome, ...Outcome[]]): Outcome {
  const [worst = parts[0]] = parts.toSorted((a, b) => WORST_FIRST.indexOf(a.verdict) - WORST_FIRST.indexOf(b.verdict))
  const evidence = parts.flatMap((part) => [...(part === worst ? [] : [part.sentence]), ...(part.evidence ?? [])])
  return { ...worst, evidence }
}

/** A part's failure must not hide what the other parts found. */
export function unknownPart(thrown: unknown, key: string): Outcome {
  const error = asModelbayError(thrown)
  if (error.code === 'INTERNAL_ERROR') throw thrown
  return { verdict: 'unknown', sentence: say(key), evidence: [failureOf(error)] }
}

/** Reaching the cost cap leaves a whole check unknown, unless an earlier part has already confirmed a fault. */
export function cappedPart(earlier: Outcome, thrown: unknown): Outcome | undefined {
  if (earlier.verdict !== 'fault' || !(thrown instanceof Unaffordable)) return undefined
  return { verdict: 'unknown', sentence: say('rest_unaffordable') }
}

/** The outcome of a part whose request failed. Its sentence is `PART_refused` or `PART_failed`. */
export async function failedPart(session: Session, thrown: unknown, part: string): Promise<Outcome> {
  return isRefusal(asModelbayError(thrown))
    ? refused(session, thrown, `${part}_refused`)
    : unknownPart(thrown, `${part}_failed`)
}
