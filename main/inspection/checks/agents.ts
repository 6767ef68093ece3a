import { randomCode } from '#main/verification/random-code.ts'
import { AGENTS } from '#shared/agents.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { Sentence, Verdict } from '#shared/inspection.ts'
import { Unaffordable } from '../allowance.ts'
import type { Check, Outcome } from '../check.ts'
import { failureOf, say, sdkErrorOf } from '../evidence.ts'
import type { Session } from '../session.ts'
import { AGENT_CLIENTS, type AgentClient, type AgentTurn } from './agent-clients.ts'
import { type AgentGateway, openAgentGateway } from './agent-gateway.ts'
import { isRefusal } from './common.ts'

const MAX_TURNS = 3
/** The input of one turn, with room for the text that vendors add about tools. */
const TURN_TOKENS = 500
/** Leaves room for reasoning, since a passed-on reply does not show whether the model thinks. */
const ANSWER_TOKENS = 1024

interface Loop {
  verdict: Exclude<Verdict, 'fault'>
  key: string
  detail?: Sentence
}

async function runLoop(session: Session, gateway: AgentGateway, client: AgentClient): Promise<Loop> {
  const code = randomCode()
  const history = [...client.opening]
  for (let turns = 0; turns < MAX_TURNS; turns++) {
    const stream = await session.withRetry(() => {
      const size = { input_tokens: TURN_TOKENS, output_tokens: session.outputTokens(ANSWER_TOKENS) }
      return gateway.post(client, client.body(history, size.output_tokens), size)
    })
    let turn: AgentTurn
    try {
      turn = await client.read(stream)
    } catch (thrown) {
      const { secrets } = await session.parts.endpoints.open(session.subject.snapshot)
      return { verdict: 'unknown', key: 'unreadable', detail: sdkErrorOf(thrown, secrets) }
    }
    if (turn.text.includes(code.slice(1))) return { verdict: 'ok', key: 'finished' }
    if (!turn.next) return { verdict: 'unknown', key: turns === 0 ? 'no_call' : 'unfinished' }
    history.push(...turn.next(`Ticket number: ${code}`))
  }
  return { verdict: 'unknown', key: 'unfinished' }
}

function failedLoop(thrown: unknown): Loop {
  if (thrown instanceof Unaffordable) return { verdict: 'unknown', key: 'over_cap' }
  if (!(thrown instanceof ModelbayError)) throw thrown
  const detail = failureOf(thrown)
  return isRefusal(thrown)
    ? { verdict: 'unsupported', key: 'refused', detail }
    : { verdict: 'unknown', key: 'broke', detail }
}

async function run(session: Session): Promise<Outcome> {
  const agents: Record<string, Verdict> = {}
  const evidence: Sentence[] = []
  const gateway = await openAgentGateway(session)
  try {
    for (const id of Object.keys(AGENT_CLIENTS) as (keyof typeof AGENT_CLIENTS)[]) {
      const { verdict, key, detail } = await runLoop(session, gateway, AGENT_CLIENTS[id]).catch(failedLoop)
      agents[id] = verdict
      evidence.push(say(key, { agent: AGENTS[id].title }), ...(detail ? [detail] : []))
    }
  } finally {
    await gateway.close()
  }
  const verdicts = Object.values(agents)
  const finished = verdicts.filter((verdict) => verdict === 'ok').length
  const shown = { evidence, data: { agents } }
  if (finished === verdicts.length) return { verdict: 'ok', sentence: say('all'), ...shown }
  const verdict = verdicts.includes('unsupported') ? 'unsupported' : 'unknown'
  return { verdict, sentence: finished > 0 ? say('some', { finished, total: verdicts.length }) : say('none'), ...shown }
}

export const agents: Check = {
  estimate: () => ({ requests: 6, input_tokens: 6 * TURN_TOKENS, output_tokens: 300 }),
  run,
}
