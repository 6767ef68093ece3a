import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import type { Warning } from './activity.ts'
import { sizeOf, type Substitution } from './attachments.ts'
import type { CostTotal } from './costs.ts'
import type { DebugRecord, ErrorInfo } from './errors.ts'
import { type FileKind, fileKind } from './file-types.ts'
import { byId, inWorkspace } from './inputs.ts'
import type { AssistantBlock, BlockEvent, Message, StopReason, Usage } from './neutral.ts'

export const MAX_COMPARED_MODELS = 4
export const BUILT_IN_TOOLS = ['clock', 'calculator'] as const

/** How the next message is sent. Schemas and tools are kept as typed, and checked when a message is sent. */
export const setupSchema = z.strictObject({
  /** Names of models or routes in service. With several, each answers in a column of its own. */
  models: z.array(z.string()).max(MAX_COMPARED_MODELS),
  system: z.string(),
  json: z.boolean(),
  /** JSON Schema, or blank for any object. */
  schema: z.string(),
  built_in_tools: z.array(z.enum(BUILT_IN_TOOLS)),
  /** `[{ name, description, parameters }]`, or blank. The user answers their calls. */
  own_tools: z.string(),
})

export type Setup = z.infer<typeof setupSchema>

export interface ConversationSummary {
  id: string
  /** Null until the first message. It begins as that message's first words, until the model has named it. */
  title: string | null
  updated_at: string
}

export interface Conversation extends ConversationSummary {
  setup: Setup
  turns: Turn[]
}

export interface Turn {
  id: string
  text: string
  images: AttachedImage[]
  /** Without their contents, which stay in the core. */
  files: FileSummary[]
  /** One for each column. Each column continues from its own answer, or from the first where it had none. */
  answers: Answer[]
}

export interface FileSummary {
  name: string
  kind: FileKind
  /** In bytes. */
  size: number
}

/** A turn as it is stored, and as models are sent it. */
export interface StoredTurn extends Omit<Turn, 'files'> {
  files: AttachedFile[]
}

export interface StoredConversation extends Omit<Conversation, 'turns'> {
  turns: StoredTurn[]
}

export function summaryOf(file: AttachedFile): FileSummary {
  return { name: file.name, kind: fileKind(file), size: sizeOf(file) }
}

/** A member that a route gave up on, and why. */
export interface Failover {
  model_name: string
  error_code: ErrorInfo['code']
}

export interface Answer {
  id: string
  model_name: string
  api_protocol: string
  status: 'running' | 'waiting' | 'completed' | 'failed' | 'cancelled'
  /** The finished rounds: the model's turns, and the tool results between them. */
  messages: Message[]
  /** The model's turn that is arriving, or that broke off. */
  arriving: AssistantBlock[]
  /** While `waiting`: the calls that need a decision. `needs_result` marks the user's own tools. */
  pending_calls: { id: string; needs_result: boolean }[]
  /** Absent from answers that were stored before files could be attached. */
  substitutions?: Substitution[]
  warning?: Warning
  /** JSON mode could not use `arriving`: where it breaks the schema, or nothing if it holds no object. */
  json_faults?: string[]
  failed_over?: Failover[]
  /** The call to look up in Activity: the one that failed, or else the last that failed over. */
  call_id?: string
  stop_reason: StopReason | null
  /** Summed over the rounds. */
  usage: Usage | null
  /** Of all its requests, retries included. Absent until one has ended, and from answers older than prices. */
  cost?: CostTotal
  first_token_ms: number | null
  tokens_per_second: number | null
  error: ErrorInfo | null
  debug: DebugRecord | null
}

export function isUnderWay({ status }: Answer): boolean {
  return status === 'running' || status === 'waiting'
}

export type ConversationEvent =
  /** Always the first event. */
  | { type: 'conversation'; conversation: Conversation }
  | { type: 'details'; title: string | null; setup: Setup }
  /** Adds the turn, or replaces the one with its id. */
  | { type: 'turn'; turn: Turn }
  /** Replaces the answer with its id. */
  | { type: 'answer'; answer: Answer }
  /** To fold into that answer's `arriving`. Deltas are joined, and come about 25 times a second at most. */
  | { type: 'blocks'; answer_id: string; events: BlockEvent[] }
  | { type: 'deleted' }

const source = z.object({ media_type: z.string(), data: z.string() })
const imageSchema = z.object({ type: z.literal('image'), source, name: z.string().optional() })
const fileSchema = z.object({ type: z.literal('file'), source, name: z.string() })

export type AttachedImage = z.infer<typeof imageSchema>
export type AttachedFile = z.infer<typeof fileSchema>

const oneAnswer = byId.extend({ answer_id: z.string() })
const decision = z.object({ call_id: z.string(), approved: z.boolean(), result: z.string().optional() })

export type Decision = z.infer<typeof decision>

/** The `conversations` topic says when the list has changed. */
export const playgroundContract = {
  list: oc.input(inWorkspace).output(type<ConversationSummary[]>()),
  watch: oc.input(byId).output(type<AsyncIteratorObject<ConversationEvent>>()),
  /**
   * Without an id, begins a conversation. Resolves once the answers have begun. Bad attachments, schemas and tools are
   * refused first, with the `field` at fault, and then nothing is stored or sent.
   */
  send: oc
    .input(
      inWorkspace.extend({
        id: z.string().optional(),
        setup: setupSchema,
        text: z.string(),
        images: z.array(imageSchema),
        files: z.array(fileSchema).optional(),
      }),
    )
    .output(type<{ id: string }>()),
  /** Asks again for an answer of the last turn. The answer keeps its id. */
  retry: oc.input(oneAnswer).output(type<void>()),
  /** Without an answer, stops all of the conversation's. */
  stop: oc.input(oneAnswer.partial({ answer_id: true })).output(type<void>()),
  /** One decision for each pending call. */
  decide: oc.input(oneAnswer.extend({ decisions: z.array(decision) })).output(type<void>()),
  remove: oc.input(byId).output(type<void>()),
  /** Downloads an image whose address the user gave, under the network rules and without any credentials. */
  fetchImage: oc.input(z.object({ url: z.string() })).output(type<AttachedImage>()),
}
