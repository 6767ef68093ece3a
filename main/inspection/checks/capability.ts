// Runs one of the test's optional probes, and tells a weak model from an endpoint that drops or refuses what it is sent.
import { OPTIONAL } from '#main/verification/optional-probes.ts'
import type { Sentence } from '#shared/inspection.ts'
import type { ModelRequest } from '#shared/neutral.ts'
import type { OptionalProbeId } from '#shared/verification.ts'
import type { Outcome } from '../check.ts'
import { failureOf, quote, say } from '../evidence.ts'
import type { Answer, Session } from '../session.ts'
import { billed, billFollowsPrompt, requireRefusal, wasChanged } from './common.ts'

/** A line break between two parts of a message may be billed. */
const SLACK_TOKENS = 2

/** The model answered, and wrongly. */
interface Miss {
  request: ModelRequest
  answer: Answer
}

/** Returns undefined if the model passes. Throws the error of a request that failed. */
async function probe(session: Session, id: OptionalProbeId): Promise<Miss | undefined> {
  let last: Miss | undefined
  try {
    await OPTIONAL[id].run({
      async ask(request) {
        last = undefined
        // A mend may replace a file with text, which would hide a refusal. No mend does that to tools.
        const unmended = id !== 'tools' || undefined
        const answer = await session.ask(request, { unmended, answer_tokens: OPTIONAL[id].tokens })
        last = { request, answer }
        return { reply: answer.reply, streamed: false }
      },
      embed: () => Promise.reject(new Error('These probes embed nothing')),
    })
    return undefined
  } catch (thrown) {
    if (!last) throw thrown
    return last
  }
}

function textOnly({ messages }: ModelRequest): ModelRequest {
  return {
    messages: messages.map(({ content }) => ({
      role: 'user',
      content: content.filter((block) => block.type === 'text'),
    })),
  }
}

/** The bill, if it is the same without the file or the tools. */
async function unchangedBill(session: Session, { request, answer }: Miss): Promise<number | undefined> {
  const tokens = billed(answer)
  if (tokens === null || request.messages.length > 1 || !(await billFollowsPrompt(session))) return undefined
  const without = billed(await session.ask(textOnly(request), { unmended: true }))
  return without !== null && Math.abs(tokens - without) <= SLACK_TOKENS ? tokens : undefined
}

/** Only the user's or the endpoint's claim counts: the catalogue describes the model, not this endpoint. */
function isClaimed({ subject }: Session, id: OptionalProbeId): boolean {
  const fact = subject.snapshot.facts[id]
  return fact?.value === true && (fact.source === 'user' || fact.source === 'endpoint')
}

export async function checkCapability(session: Session, id: OptionalProbeId): Promise<Outcome> {
  const evidence: Sentence[] = []
  let [refusals, unbilled] = [0, 0]
  for (let round = 0; round < 2; round++) {
    let miss: Miss | undefined
    try {
      miss = await probe(session, id)
    } catch (thrown) {
      evidence.push(failureOf(await requireRefusal(session, thrown)))
      refusals++
      continue
    }
    if (!miss) return { verdict: 'ok', sentence: say('works'), facts: { [id]: true } }
    if (id === 'tools' && wasChanged(session, miss.answer, /^"?tools("|$)/))
      return { verdict: 'unsupported', sentence: say('not_sent') }
    evidence.push(say('said', { said: quote(miss.answer.text) }))
    const tokens = await unchangedBill(session, miss)
    if (tokens === undefined) continue
    evidence.push(say('unbilled', { tokens }))
    unbilled++
  }
  const facts = { [id]: false }
  if (unbilled === 2) return { verdict: 'fault', sentence: say('ignored'), evidence, facts }
  if (refusals < 2) return { verdict: 'unknown', sentence: say('weak'), evidence }
  return isClaimed(session, id)
    ? { verdict: 'fault', sentence: say('refused_claim'), evidence, facts }
    : { verdict: 'unsupported', sentence: say('refused'), evidence, facts }
}
