import { DELTA, WHOLE_REPLY } from '../endpoint.ts'
import { SCALE } from '../measure.ts'
import {
  AGENT_KB,
  agentConversation,
  type Conversation,
  growingSession,
  smallConversation,
  unrelated,
} from './conversations.ts'
import { CHAT, MESSAGES, type Wire } from './wires.ts'

export interface Direction {
  client: Wire
  upstream: Wire
}

export interface Workload {
  work: string
  metric: 'cpu' | 'first_token'
  /** The target, as a share of the fastest peer's figure. */
  share: number
  directions: Direction[]
  conversations: () => Conversation[]
  /** The endpoint's model id, which scripts its reply. */
  model: string
  stream: boolean
  reply: string
}

export const SAME: Direction = { client: CHAT, upstream: CHAT }
export const TO_CHAT: Direction = { client: MESSAGES, upstream: CHAT }
export const TO_MESSAGES: Direction = { client: CHAT, upstream: MESSAGES }

const STREAM_SHARE = 0.33
const DELTAS = 500 * SCALE

const usual = {
  metric: 'cpu',
  share: 0.5,
  directions: [TO_CHAT, TO_MESSAGES],
  conversations: () => unrelated(smallConversation),
} satisfies Partial<Workload>
const whole = { model: 'deltas-5', stream: false, reply: WHOLE_REPLY }
const streamed = (deltas: number): typeof whole => ({
  model: `deltas-${deltas}`,
  stream: true,
  reply: DELTA.repeat(deltas),
})

export const WORKLOADS = {
  small: { ...usual, ...whole, work: 'Gateway CPU, small request, same protocol', directions: [SAME] },
  'small-translated': { ...usual, ...whole, work: 'Gateway CPU, small request, translated' },
  agent: {
    ...usual,
    ...streamed(5),
    work: `Gateway CPU, ${AGENT_KB} KB agent request, all new, translated`,
    conversations: () => unrelated((seed) => agentConversation(seed)),
  },
  session: {
    ...usual,
    ...streamed(5),
    work: `Gateway CPU, agent session growing to ${1.5 * AGENT_KB} KB, translated`,
    conversations: growingSession,
  },
  'deltas-translated': {
    ...usual,
    ...streamed(DELTAS),
    work: `Gateway CPU, ${DELTAS} deltas, translated`,
    share: STREAM_SHARE,
  },
  deltas: {
    ...usual,
    ...streamed(DELTAS),
    work: `Gateway CPU, ${DELTAS} deltas, same protocol`,
    directions: [SAME],
    share: 1,
  },
  'first-token': {
    ...usual,
    ...streamed(5),
    work: 'Gateway, added time to first token, translated',
    model: 'deltas-5-pause-5',
    metric: 'first_token',
    share: 1,
  },
} satisfies Record<string, Workload>
