import { CODE_TOOL } from '#main/verification/optional-probes.ts'
import type { Sentence } from '#shared/inspection.ts'
import type { ToolCallBlock } from '#shared/neutral.ts'
import type { Check, Outcome } from '../check.ts'
import { quote, say } from '../evidence.ts'
import type { Answer, Session } from '../session.ts'
import { checkCapability } from './capability.ts'
import { asking, cappedPart, failedPart, unknownPart, wasChanged } from './common.ts'

const WEATHER_TOOL = {
  name: 'get_weather',
  description: 'Returns the weather in one city.',
  parameters: { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] },
}

const callsIn = ({ reply }: Answer): ToolCallBlock[] => reply.content.filter((block) => block.type === 'tool_call')

async function forcedCall(session: Session): Promise<Outcome> {
  const evidence: Sentence[] = []
  for (const greeting of ['Say hello.', 'Say good morning.']) {
    const answer = await session.ask({ ...asking(greeting), tools: [CODE_TOOL], tool_choice: { name: CODE_TOOL.name } })
    if (wasChanged(session, answer, /forced_tools|tool_?(choice|config)/i))
      return { verdict: 'unsupported', sentence: say('forced_refused') }
    if (callsIn(answer).length > 0) return { verdict: 'ok', sentence: say('forced_made') }
    if (answer.reply.stop_reason !== 'stop') return { verdict: 'unknown', sentence: say('forced_failed') }
    evidence.push(say('forced_missed', { said: quote(answer.text) }))
  }
  return { verdict: 'fault', sentence: say('forced_ignored'), evidence }
}

/** A model may make one call at a time, so these are reported but never count as a fault. */
async function streamedCalls(session: Session): Promise<Outcome> {
  const prompt = `Call ${WEATHER_TOOL.name} for Oslo and for Lima, both at once.`
  const calls = callsIn(await session.ask({ ...asking(prompt), tools: [WEATHER_TOOL] }, { stream: true }))
  const whole = calls.filter(({ input }) => typeof input.city === 'string').length
  if (whole === 0) return { verdict: 'unknown', sentence: say('streamed_missed') }
  return { verdict: 'ok', sentence: say(whole > 1 ? 'parallel_made' : 'parallel_missed') }
}

async function run(session: Session): Promise<Outcome> {
  if (session.subject.snapshot.options.text_tool_calls) return { verdict: 'unsupported', sentence: say('not_sent') }
  const basic = await checkCapability(session, 'tools')
  if (basic.verdict !== 'ok') return basic
  const forced = await forcedCall(session).catch((thrown: unknown) => failedPart(session, thrown, 'forced'))
  const streamed = await streamedCalls(session).catch(
    (thrown: unknown) => cappedPart(forced, thrown) ?? unknownPart(thrown, 'streamed_missed'),
  )
  const evidence = [forced, streamed].flatMap((part) => [
    ...(part.verdict === 'fault' ? [] : [part.sentence]),
    ...(part.evidence ?? []),
  ])
  if (forced.verdict === 'fault') return { ...basic, ...forced, evidence }
  const isWhole = forced.verdict === 'ok' && streamed.verdict === 'ok'
  return { ...basic, sentence: say(isWhole ? 'works' : 'works_partly'), evidence }
}

export const tools: Check = { estimate: () => ({ requests: 4, input_tokens: 1400, output_tokens: 160 }), run }
