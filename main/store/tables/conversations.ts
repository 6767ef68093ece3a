import { sql } from 'kysely'
import { ModelbayError } from '#shared/errors.ts'
import { parseExactJson } from '#shared/json.ts'
import type {
  Answer,
  AttachedFile,
  AttachedImage,
  Conversation,
  ConversationSummary,
  Rename,
  Setup,
  StoredConversation,
  StoredTurn,
} from '#shared/playground.ts'
import { namedNow, renamedAnswer, renamedSetup } from '#shared/renames.ts'
import type { Db } from '../schema.ts'
import type { Store } from '../store.ts'
import { refreshText } from './conversation-texts.ts'
import { listRenames } from './model-renames.ts'
import { requireWorkspace } from './workspaces.ts'

export interface ConversationKey {
  workspace: string
  id: string
}

export async function listConversations(db: Db, workspace: string, limit = -1): Promise<ConversationSummary[]> {
  await requireWorkspace(db, workspace)
  return db
    .selectFrom('conversations')
    .select(['id', 'title', 'updated_at'])
    .where('tenant_id', '=', workspace)
    .orderBy('updated_at', 'desc')
    .limit(limit)
    .execute()
}

export function readSummary(db: Db, id: string): Promise<ConversationSummary | undefined> {
  return db.selectFrom('conversations').select(['id', 'title', 'updated_at']).where('id', '=', id).executeTakeFirst()
}

export async function countConversations(db: Db, workspace: string): Promise<number> {
  const { count } = await db
    .selectFrom('conversations')
    .select(({ fn }) => fn.countAll<number>().as('count'))
    .where('tenant_id', '=', workspace)
    .executeTakeFirstOrThrow()
  return count
}

export async function readConversation(db: Db, key: ConversationKey): Promise<StoredConversation> {
  const details = await readDetails(db, key)
  const turnsOf = db.selectFrom('conversation_turns as turn').where('conversation_id', '=', key.id)
  const turns = await turnsOf.select(['id', 'text', 'images_json']).orderBy('position').execute()
  const answers = await turnsOf
    .innerJoin('conversation_answers as answer', 'answer.turn_id', 'turn.id')
    .select(['turn_id', 'answer_json'])
    .orderBy('answer.position')
    .execute()
  const renames = await listRenames(db, key.workspace)
  const byTurn = Map.groupBy(answers, ({ turn_id }) => turn_id)
  return {
    ...details,
    turns: turns.map(({ id, text, images_json }) => {
      const attachments = JSON.parse(images_json) as (AttachedImage | AttachedFile)[]
      return {
        id,
        text,
        images: attachments.filter((block) => block.type === 'image'),
        files: attachments.filter((block) => block.type === 'file'),
        answers: (byTurn.get(id) ?? []).map((row) => decodeAnswer(row, renames)),
      }
    }),
  }
}

/** All of a conversation that can change, short of a new turn. */
export interface LatestState extends Omit<Conversation, 'turns'> {
  turn_ids: string[]
  /** Those of the last turn. */
  answers: Answer[]
}

/** Reads no attachments, so it is cheap however large they are. */
export async function readLatestState(db: Db, key: ConversationKey): Promise<LatestState> {
  const details = await readDetails(db, key)
  const turns = await db
    .selectFrom('conversation_turns')
    .where('conversation_id', '=', key.id)
    .select('id')
    .orderBy('position')
    .execute()
  const turn_ids = turns.map(({ id }) => id)
  const rows = await db
    .selectFrom('conversation_answers')
    .where('turn_id', '=', turn_ids.at(-1) ?? '')
    .select('answer_json')
    .orderBy('position')
    .execute()
  const renames = await listRenames(db, key.workspace)
  return { ...details, turn_ids, answers: rows.map((row) => decodeAnswer(row, renames)) }
}

export async function readDetails(db: Db, { workspace, id }: ConversationKey): Promise<Omit<Conversation, 'turns'>> {
  const row = await db
    .selectFrom('conversations')
    .select(['title', 'updated_at', 'setup_json'])
    .where('tenant_id', '=', workspace)
    .where('id', '=', id)
    .executeTakeFirst()
  if (!row) throw new ModelbayError('INPUT_INVALID', { field: 'id', reason: 'conversation_not_found' })
  const setup = renamedSetup(JSON.parse(row.setup_json) as Setup, await listRenames(db, workspace))
  return { id, title: row.title, updated_at: row.updated_at, setup }
}

export async function insertConversation(db: Db, { workspace, id }: ConversationKey, title: string): Promise<void> {
  await requireWorkspace(db, workspace)
  await db
    .insertInto('conversations')
    .values({ id, tenant_id: workspace, title, updated_at: new Date().toISOString(), setup_json: '{"models":[]}' })
    .execute()
}

export async function updateSetup(db: Db, key: ConversationKey, setup: Setup): Promise<void> {
  await readDetails(db, key)
  const setup_json = JSON.stringify(namedNow(setup, await listRenames(db, key.workspace)))
  await db
    .updateTable('conversations')
    .set({ setup_json, updated_at: new Date().toISOString() })
    .where('id', '=', key.id)
    .execute()
}

export async function appendTurns(db: Db, key: ConversationKey, setup: Setup, turns: StoredTurn[]): Promise<void> {
  await updateSetup(db, key, setup)
  for (const turn of turns) await insertTurn(db, key, turn)
  await refreshText(db, key.id)
}

async function insertTurn(db: Db, key: ConversationKey, turn: StoredTurn): Promise<void> {
  const position = db
    .selectFrom('conversation_turns')
    .where('conversation_id', '=', key.id)
    .select(sql<number>`coalesce(max(position) + 1, 0)`.as('next'))
  const { id, text, images, files, answers } = turn
  // The column holds files too, despite its name.
  const images_json = JSON.stringify([...images, ...files])
  await db
    .insertInto('conversation_turns')
    .values({ id, conversation_id: key.id, position, text, images_json })
    .execute()
  const rows = answers.map((answer, column) => ({
    id: answer.id,
    turn_id: id,
    position: column,
    answer_json: encodeAnswer(answer),
  }))
  await db.insertInto('conversation_answers').values(rows).execute()
}

export async function deleteTurns(db: Db, key: ConversationKey, turns: StoredTurn[]): Promise<void> {
  for (const { id } of turns) await db.deleteFrom('conversation_turns').where('id', '=', id).execute()
  await refreshText(db, key.id)
}

/** Does nothing where the conversation has been deleted. */
export async function updateAnswer(db: Db, key: ConversationKey, answer: Answer): Promise<void> {
  await db
    .updateTable('conversation_answers')
    .set({ answer_json: encodeAnswer(answer) })
    .where('id', '=', answer.id)
    .execute()
  await refreshText(db, key.id)
}

export async function updateTitle(db: Db, id: string, title: string): Promise<void> {
  await db.updateTable('conversations').set({ title }).where('id', '=', id).execute()
  await refreshText(db, id)
}

export async function eraseConversation(store: Store, { workspace, id }: ConversationKey): Promise<void> {
  await store.erase((db) =>
    db.deleteFrom('conversations').where('tenant_id', '=', workspace).where('id', '=', id).execute(),
  )
}

function decodeAnswer({ answer_json }: { answer_json: string }, renames: Rename[]): Answer {
  return renamedAnswer(parseExactJson(answer_json) as Answer, renames)
}

/** An unfinished answer is stored as it should read if its process dies, so nothing needs mending afterwards. */
function encodeAnswer(answer: Answer): string {
  if (answer.status !== 'running' && answer.status !== 'waiting') return JSON.stringify(answer)
  const error = new ModelbayError('MODEL_STREAM_INTERRUPTED', { reason: 'answer_interrupted' }).toJSON()
  return JSON.stringify({ ...answer, status: 'failed', pending_calls: [], error } satisfies Answer)
}
