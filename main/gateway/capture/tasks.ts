// The worker thread's tasks for captured calls.
import { decrypt, encrypt } from '#main/secrets/cipher.ts'
import { CapturesFile } from '#main/store/captures/captures-file.ts'
import type { CaptureRow } from '#main/store/captures/types.ts'
import { retryWhileBusy } from '#main/store/sqlite.ts'
import type { TaskContext } from '#main/worker/serve-tasks.ts'
import type { Captured, CapturedRequest, CaptureView, PromptChange } from '#shared/capture.ts'
import type { JsonObject } from '#shared/json.ts'
import type { RawCall } from './call-capture.ts'
import { conversationOf, parseBody, readAnswer, readRequest, referencesOf } from './conversation.ts'
import { comparePrompts, type Outline, outlineOf, predecessorOf, readPrompt } from './prompt-change.ts'
import { type Replay, replayOf } from './replay.ts'
import { withoutCredentials } from './without-credentials.ts'

interface Lookup {
  key: Uint8Array
  workspace: string
  call_id: string
}

/** Stays open until the thread ends, since the last connection to close rewrites the file. */
let opened: CapturesFile | undefined

function use<Result>({ platform, signal }: TaskContext, work: (file: CapturesFile) => Result): Promise<Result> {
  return retryWhileBusy(() => work((opened ??= new CapturesFile(platform.home))), undefined, signal)
}

const seal = (key: Uint8Array, value: unknown): string => encrypt(Buffer.from(key), JSON.stringify(value))

/** Undefined after the master key has been reset. */
function unseal(key: Uint8Array, sealed: string): unknown {
  const json = decrypt(Buffer.from(key), sealed)
  return json && JSON.parse(json)
}

/** Gemini's clients name the model in the path. */
function modelOf({ url }: CapturedRequest, { model }: JsonObject): string {
  return /\/models\/(.+):/.exec(url)?.[1] ?? String(model).slice(0, 256)
}

export function keep(
  { key, call, ...row }: Lookup & Pick<CaptureRow, 'token_id' | 'started_at'> & { call: RawCall },
  context: TaskContext,
): Promise<void> {
  const captured = withoutCredentials(call)
  const { request, reply } = captured.client
  // A refused call leaves nothing in a cache.
  const body = (reply?.status ?? 0) < 300 ? parseBody(request) : undefined
  const outline = body ? seal(key, outlineOf(readPrompt(body), modelOf(request, body))) : null
  const sealed = seal(key, captured)
  return use(context, (file) => file.add({ ...row, outline, sealed }))
}

async function find(
  lookup: Lookup,
  context: TaskContext,
): Promise<{ row: CaptureRow; captured: Captured } | undefined> {
  const row = await use(context, (file) => file.find(lookup.workspace, lookup.call_id))
  const captured = row && (unseal(lookup.key, row.sealed) as Captured | undefined)
  return row && captured && { row, captured }
}

async function promptChangeOf(
  lookup: Lookup,
  row: CaptureRow,
  request: CapturedRequest,
  context: TaskContext,
): Promise<PromptChange> {
  const body = parseBody(request)
  if (!body) return { kind: 'unreadable' }
  if (referencesOf(body).length > 0) return { kind: 'stored' }
  const prompt = readPrompt(body)
  const own = outlineOf(prompt, modelOf(request, body))
  const earlier = (await use(context, (file) => file.before(row))).flatMap(({ call_id, outline: sealed }) => {
    const outline = unseal(lookup.key, sealed) as Outline | undefined
    return outline ? { call_id, outline } : []
  })
  const previous = predecessorOf(own, earlier)
  const found = previous && (await find({ ...lookup, call_id: previous.call_id }, context))
  const before = found && parseBody(found.captured.client.request)
  if (!previous || !before) return { kind: 'first' }
  const is_other_model = previous.outline.model !== own.model
  return { ...comparePrompts(readPrompt(before), prompt), previous_call_id: previous.call_id, is_other_model }
}

export async function read(lookup: Lookup, context: TaskContext): Promise<CaptureView | null> {
  const found = await find(lookup, context)
  if (!found) return null
  const { request } = found.captured.client
  const parsed = await readRequest(request)
  return {
    ...found.captured,
    conversation: parsed ? conversationOf(parsed.request) : null,
    answer: readAnswer(found.captured.client),
    prompt_change: await promptChangeOf(lookup, found.row, request, context),
    replay_losses: parsed ? replayOf(parsed, request.api_protocol, '').losses : null,
  }
}

export async function replay(
  lookup: Lookup & { model: string },
  context: TaskContext,
): Promise<Replay['outgoing'] | undefined> {
  const request = (await find(lookup, context))?.captured.client.request
  const parsed = request && (await readRequest(request))
  return parsed && replayOf(parsed, request.api_protocol, lookup.model).outgoing
}

export function has({ workspace, call_id }: Omit<Lookup, 'key'>, context: TaskContext): Promise<boolean> {
  return use(context, (file) => file.find(workspace, call_id) !== undefined)
}

export function count(workspace: string, context: TaskContext): Promise<number> {
  return use(context, (file) => file.count(workspace))
}

/** Gives the number of calls that the workspace had. */
export async function clear(workspace: string, context: TaskContext): Promise<number> {
  await deleteExpired(undefined, context)
  return use(context, (file) => file.delete(workspace))
}

export async function deleteExpired(_: undefined, context: TaskContext): Promise<void> {
  await use(context, (file) => file.delete())
}
