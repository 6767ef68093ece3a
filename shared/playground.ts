import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import type { Warning } from './activity.ts'
import { sizeOf, type Substitution } from './attachments.ts'
import type { CostTotal } from './costs.ts'
import type { DebugRecord, ErrorInfo } from './errors.ts'
import { type FileKind, fileKind } from './file-types.ts'
import { exportTarget } from './files.ts'
import { byId, inWorkspace } from './inputs.ts'
import type { JsonObject } from './json.ts'
import {
  type AssistantBlock,
  type BlockEvent,
  type Message,
  REASONING_EFFORTS,
  type StopReason,
  type Usage,
} from './neutral.ts'

export const MAX_COMPARED_MODELS = 4
export const BUILT_IN_TOOLS = ['clock', 'calculator'] as const

export const MAX_TITLE_LENGTH = 200
export const MAX_QUERY_LENGTH = 200
export const MAX_TEMPERATURE = 2
export const EXPORT_FORMATS = ['markdown', 'json'] as const

export type ExportFormat = (typeof EXPORT_FORMATS)[number]

/** One column's own settings. What is left out comes from its model. */
export const tuningSchema = z.strictObject({
  temperature: z.number().min(0).max(MAX_TEMPERATURE).optional(),
  max_output_tokens: z.int().positive().optional(),
  reasoning_effort: z.enum(REASONING_EFFORTS).optional(),
})

export type Tuning = z.infer<typeof tuningSchema>

/** How the next message is sent. Schemas and tools are kept as typed, and checked when a message is sent. */
const setupSchema = z.strictObject({
  /** Names of models or routes in service. With several, each answers in a column of its own. */
  models: z.array(z.string()).max(MAX_COMPARED_MODELS),
  system: z.string(),
  json: z.boolean(),
  /** JSON Schema, or blank for any object. */
  schema: z.string(),
  built_in_tools: z.array(z.enum(BUILT_IN_TOOLS)),
  /** `[{ name, description, parameters }]`, or blank. The user answers their calls. */
  own_tools: z.string(),
  /** By the names in `models`. */
  tuning: z.record(z.string(), tuningSchema).optional(),
  /** The last rename that its names reflect. */
  renames_seen: z.int().optional(),
})

export type Setup = z.infer<typeof setupSchema>

/** Of a model or a route. A workspace's renames are listed oldest first. */
export interface Rename {
  id: number
  old_name: string
  new_name: string
}

export interface ConversationSummary {
  id: string
  /** The first message's first words, until a model or the user names it. Blank where it has neither. */
  title: string | null
  updated_at: string
}

export interface FoundConversations {
  /** The newest first. `excerpt` is the text around a match, unless the title has them all. */
  conversations: (ConversationSummary & { excerpt?: string })[]
  /** How many there are, those beyond the limit included. */
  total: number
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
  /** The route that was asked, if one was. */
  route_name?: string
  /** The last rename that its names reflect. */
  renames_seen?: number
  api_protocol: string
  tuning?: Tuning
  /** What else the model answered to this message, oldest first. They all have this answer's id. */
  other_versions?: Answer[]
  /** Its own place among them. */
  version?: number
  /** It answered the message as that was before an edit. */
  before_edit?: true
  status: 'running' | 'waiting' | 'completed' | 'failed' | 'cancelled'
  /** The finished rounds: the model's turns, and the tool results between them. */
  messages: Message[]
  /** The model's turn that is arriving, or that broke off. */
  arriving: AssistantBlock[]
  /** While `waiting`: the calls that need a decision. */
  pending_calls: PendingCall[]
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

export interface PendingCall {
  id: string
  /** Marks the user's own tools. */
  needs_result: boolean
  /** What has been typed as its result so far. */
  typed?: string
  /** Made already, and waiting for those of the other calls. */
  decision?: Decision
}

export function isUnderWay({ status }: Answer): boolean {
  return status === 'running' || status === 'waiting'
}

export type ConversationEvent =
  /** Always the first event. It comes again when turns have been removed or a model has been renamed. */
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

/** Without an id, the message is a conversation's first. */
const outgoing = inWorkspace.extend({
  id: z.string().optional(),
  setup: setupSchema,
  text: z.string(),
  images: z.array(imageSchema),
  files: z.array(fileSchema).optional(),
})

export type NextMessage = Omit<z.infer<typeof outgoing>, 'workspace'>

const oneAnswer = byId.extend({ answer_id: z.string() })
const decision = z.object({ call_id: z.string(), approved: z.boolean(), result: z.string().optional() })

export type Decision = z.infer<typeof decision>

/** A sent message as it is being changed. Attachments are left out by their places in the turn. */
const messageEdit = z.object({
  turn_id: z.string(),
  text: z.string(),
  dropped_images: z.array(z.int()),
  dropped_files: z.array(z.int()),
})

export type MessageEdit = z.infer<typeof messageEdit>

/** What has not been sent yet. Each part is stored apart, so that a keystroke does not write the attachments again. */
const draftChange = z.strictObject({
  text: z.string().nullish(),
  images: z.array(imageSchema).nullish(),
  files: z.array(fileSchema).nullish(),
  setup: setupSchema.nullish(),
  edit: messageEdit.nullish(),
})

export const DRAFT_PARTS = draftChange.keyof().options

/** Null clears a part. */
export type DraftChange = z.infer<typeof draftChange>
export type Draft = { [Part in keyof DraftChange]?: NonNullable<DraftChange[Part]> }

/** Without an id, the draft is that of the next conversation. */
const draftKey = byId.partial({ id: true })

/** The `conversations` topic says when the list has changed. */
export const playgroundContract = {
  /** Those whose title or text holds every word of the query, in any case. A blank query finds all. */
  search: oc
    .input(inWorkspace.extend({ query: z.string(), limit: z.int().positive() }))
    .output(type<FoundConversations>()),
  watch: oc.input(byId).output(type<AsyncIteratorObject<ConversationEvent>>()),
  /**
   * Without an id, begins a conversation. Resolves once the answers have begun. Bad attachments, schemas and tools are
   * refused first, with the `field` at fault, and then nothing is stored or sent.
   */
  send: oc.input(outgoing).output(type<{ id: string }>()),
  /** What a program would post to the gateway to ask the same of one column's model. Nothing is stored or sent. */
  gatewayRequest: oc.input(outgoing.extend({ column: z.int().nonnegative() })).output(type<JsonObject>()),
  /** Sends a changed message in place of its turn and the later ones, or in a new conversation that copies the earlier ones. */
  resend: oc
    .input(byId.extend({ setup: setupSchema, edit: messageEdit, in_new_conversation: z.boolean() }))
    .output(type<{ id: string }>()),
  removeTurn: oc.input(byId.extend({ turn_id: z.string() })).output(type<void>()),
  /** Chooses the version of a last answer that the conversation goes on from. */
  chooseVersion: oc.input(oneAnswer.extend({ version: z.int() })).output(type<void>()),
  /** Asks for a new version of an answer of the last turn. The answer keeps its id. */
  retry: oc.input(oneAnswer).output(type<void>()),
  /** Without an answer, stops all of the conversation's. */
  stop: oc.input(oneAnswer.partial({ answer_id: true })).output(type<void>()),
  /** The answer goes on once each pending call has a decision. */
  decide: oc.input(oneAnswer.extend({ decisions: z.array(decision) })).output(type<void>()),
  /** Keeps the unsent result of a pending call. */
  typeResult: oc.input(oneAnswer.extend({ call_id: z.string(), text: z.string() })).output(type<void>()),
  rename: oc.input(byId.extend({ title: z.string() })).output(type<void>()),
  export: oc
    .input(byId.extend({ ...exportTarget.shape, format: z.enum(EXPORT_FORMATS), language: z.string() }))
    .output(type<{ path: string }>()),
  draft: oc.input(draftKey).output(type<Draft>()),
  saveDraft: oc.input(draftKey.extend({ change: draftChange })).output(type<void>()),
  modelRenames: oc.input(inWorkspace).output(type<Rename[]>()),
  remove: oc.input(byId).output(type<void>()),
  /** Downloads an image whose address the user gave, under the network rules and without any credentials. */
  fetchImage: oc.input(z.object({ url: z.string() })).output(type<AttachedImage>()),
}
