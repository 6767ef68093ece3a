import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import { inWorkspace } from './inputs.ts'
import type { AssistantBlock, ModelRequest } from './neutral.ts'

export const CAPTURE_HOURS = { usual: 1, max: 24 }

export interface CaptureState {
  on: boolean
  until: string | null
  /** The name of the one token whose calls are captured. Null for every token. */
  token: string | null
  /** How many captured calls the workspace has. */
  calls: number
}

export interface CapturedBody {
  text: string
  /** It was past a size limit, and only its beginning was kept. */
  is_cut: boolean
}

/** A header that may hold a credential has its name, and `[hidden]` for a value. */
export interface CapturedRequest {
  api_protocol: string
  url: string
  headers: Record<string, string>
  body: CapturedBody
}

export interface CapturedReply {
  status: number
  headers: Record<string, string>
  body: CapturedBody
}

export interface CapturedExchange {
  request: CapturedRequest
  /** Null where none came. */
  reply: CapturedReply | null
}

export interface Captured {
  /** Between the client and the gateway. */
  client: CapturedExchange
  /** Between the gateway and endpoints, in order. */
  requests: CapturedExchange[]
  /** Requests past the limit for one call. */
  omitted_requests: number
  /** The connection closed before the reply had ended. */
  is_interrupted: boolean
}

export type PromptSection = 'tools' | 'system' | 'messages'

/** Both texts begin with `lead`, and go on with `before` and `after`. One is null where its prompt has nothing there. */
export interface PromptDifference {
  section: PromptSection
  /** In the body, such as `messages[2].content[0].text`. */
  path: string
  lead: string
  before: string | null
  after: string | null
  /** How much of this prompt, from 0 to 1, comes before the difference. */
  shared: number
}

export type PromptChange =
  /** `first` has no earlier call to compare with. `stored` continues a response that is not in its body. */
  | { kind: 'first' | 'stored' | 'unreadable' }
  | ({ previous_call_id: string; is_other_model: boolean } & (
      | { kind: 'same' | 'grew' | 'shrank' }
      | ({ kind: 'changed' } & PromptDifference)
    ))

/** What the playground cannot take of a call, or does in another way. */
export interface ReplayLosses {
  /** Fields of the request. */
  fields: string[]
  /** It does not end with a user's message, as a playground's turn must, so one is added. */
  adds_message: boolean
}

export interface CaptureView extends Captured {
  /** Without the contents of attachments. Null where the body cannot be read as a conversation. */
  conversation: Pick<ModelRequest, 'system' | 'tools' | 'messages'> | null
  answer: AssistantBlock[]
  prompt_change: PromptChange
  replay_losses: ReplayLosses | null
}

const aCall = inWorkspace.extend({ call_id: z.string() })

/** The `activity` topic says when the state has changed. */
export const captureContract = {
  state: oc.input(inWorkspace).output(type<CaptureState>()),
  turnOn: oc
    .input(inWorkspace.extend({ for_ms: z.number(), token: z.string().optional() }))
    .output(type<CaptureState>()),
  turnOff: oc.input(inWorkspace).output(type<CaptureState>()),
  clear: oc.input(inWorkspace).output(type<{ deleted: number }>()),
  read: oc.input(aCall).output(type<CaptureView | null>()),
  /** Sends the call to `model` as a new conversation of the playground. */
  replay: oc.input(aCall.extend({ model: z.string() })).output(type<{ id: string }>()),
}
