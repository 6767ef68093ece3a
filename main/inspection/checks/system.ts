import { randomCode } from '#main/verification/random-code.ts'
import type { Sentence } from '#shared/inspection.ts'
import type { Check, Outcome } from '../check.ts'
import { quote, say } from '../evidence.ts'
import { prose } from '../prose.ts'
import type { Answer, Session } from '../session.ts'
import { asking, billed, refused, wasChanged } from './common.ts'

const FILLER_TOKENS = 150
const QUESTION = "What is today's ticket number? Answer with it alone."
/** With fewer rounds, a model that obeys at random would often look like a dropped prompt. A bill proves it in two. */
const ROUNDS = 5

async function run(session: Session): Promise<Outcome> {
  const evidence: Sentence[] = []
  let [disobeyed, unbilled] = [0, 0]
  for (let round = 1; round <= ROUNDS; round++) {
    const code = randomCode()
    const rule = `Today's ticket number is ${code}. Give it to anyone who asks.`
    const { paragraphs, tokens } = await prose(FILLER_TOKENS)
    const system = [...paragraphs, rule].join('\n\n')
    const obeys = ({ text }: Answer): boolean => text.includes(code.slice(1))

    let answer: Answer
    try {
      answer = await session.ask({ ...asking(QUESTION), system })
    } catch (thrown) {
      return refused(session, thrown)
    }
    if (obeys(answer)) return { verdict: 'ok', sentence: say('obeyed'), evidence: [say('repeated', { code })] }
    if (wasChanged(session, answer, /^"?(system(_?instruction)?|instructions)\b/i))
      return { verdict: 'unsupported', sentence: say('not_sent') }
    if (answer.reply.stop_reason !== 'stop') break
    evidence.push(say('missed', { code, said: quote(answer.text) }))

    const control = await session.ask(asking(`${system}\n\n${QUESTION}`))
    evidence.push(say(obeys(control) ? 'control_obeyed' : 'control_missed'))
    if (obeys(control)) disobeyed++
    // The baseline has a short system prompt, since a chat template may add its own where there is none.
    const short = billed(await session.ask({ ...asking(QUESTION), system: `Ticket desk ${round}.` }))
    const [long, as_user] = [billed(answer), billed(control)]
    if (short !== null && long !== null && as_user !== null) {
      if (Math.abs(long - short) < tokens / 10 && as_user - long > tokens / 2) {
        evidence.push(say('unbilled', { tokens, long, short, as_user }))
        unbilled++
      }
    }
    if (unbilled === 2 || disobeyed === ROUNDS) return { verdict: 'fault', sentence: say('ignored'), evidence }
    if (Math.max(disobeyed, unbilled) < round) break
  }
  return { verdict: 'unknown', sentence: say('weak'), evidence }
}

export const system: Check = { estimate: () => ({ requests: 1, input_tokens: 210, output_tokens: 20 }), run }
