import { asModelbayError } from '#shared/errors.ts'
import type { Sentence } from '#shared/inspection.ts'
import type { Check, Outcome } from '../check.ts'
import { quote, say } from '../evidence.ts'
import type { Session } from '../session.ts'
import { asking, cappedPart, failedPart, wasChanged, worstOf } from './common.ts'

const LIMIT = 24
/** No tokenizer fits this many words into the limit. */
const FAR_TOO_MANY_WORDS = LIMIT * 2.5

const counting = (last: number): string => `Count from 1 to ${last} in digits, with spaces between. Write nothing else.`

async function outputLimit(session: Session): Promise<Outcome> {
  const obeyed: Outcome = { verdict: 'ok', sentence: say('limit_obeyed', { limit: LIMIT }) }
  const evidence: Sentence[] = []
  for (const last of [100, 110]) {
    const answer = await session
      .ask({ ...asking(counting(last)), max_output_tokens: LIMIT })
      .catch((thrown: unknown) => {
        // It spent the limit on thinking.
        if (asModelbayError(thrown).code !== 'MODEL_OUTPUT_TRUNCATED') throw thrown
      })
    if (!answer) return obeyed
    const words = answer.text.match(/\w+/g)?.length ?? 0
    if (answer.reply.stop_reason === 'max_tokens' && words < FAR_TOO_MANY_WORDS) return obeyed
    if (wasChanged(session, answer, /max\w*tokens|num_predict|n_predict|generation_?config\W*$/i))
      return { verdict: 'unsupported', sentence: say('limit_not_sent') }
    if (words < FAR_TOO_MANY_WORDS) return { verdict: 'unknown', sentence: say('limit_unreached') }
    evidence.push(say('overran', { limit: LIMIT, words }))
  }
  return { verdict: 'fault', sentence: say('limit_ignored'), evidence }
}

async function stopSequences(session: Session): Promise<Outcome> {
  const evidence: Sentence[] = []
  for (const number of [13, 16]) {
    const stop = String(number)
    const answer = await session.ask({ ...asking(counting(20)), stop: [stop] })
    if (wasChanged(session, answer, /stop/i)) return { verdict: 'unsupported', sentence: say('stop_not_sent') }
    const { text } = answer
    const at = text.indexOf(stop)
    // Some servers keep the sequence, or the rest of its token, at the end of the text.
    if (at < 0 || !/\W\w/.test(text.slice(at))) {
      const hasStopped = new RegExp(`\\b${number - 1}\\W*(${stop}\\W*)?$`).test(text.slice(-40))
      if (hasStopped) return { verdict: 'ok', sentence: say('stop_obeyed') }
      return { verdict: 'unknown', sentence: say('stop_unreached'), evidence: [say('said', { said: quote(text) })] }
    }
    evidence.push(say('ran_past', { stop, said: quote(text.slice(Math.max(0, at - 20))) }))
  }
  return { verdict: 'fault', sentence: say('stop_ignored'), evidence }
}

async function run(session: Session): Promise<Outcome> {
  const limit = await outputLimit(session).catch((thrown: unknown) => failedPart(session, thrown, 'limit'))
  const stop = await stopSequences(session).catch(
    (thrown: unknown) => cappedPart(limit, thrown) ?? failedPart(session, thrown, 'stop'),
  )
  if (limit.verdict !== 'ok' || stop.verdict !== 'ok') return worstOf([limit, stop])
  return { verdict: 'ok', sentence: say('obeyed'), evidence: [limit.sentence, stop.sentence] }
}

export const limits: Check = { estimate: () => ({ requests: 2, input_tokens: 60, output_tokens: 60 }), run }
