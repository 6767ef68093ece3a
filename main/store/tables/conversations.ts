import { ModelbayError } from '#shared/errors.ts'
import { parseExactJson } from '#shared/json.ts'
import type { ImageBlock } from '#shared/neutral.ts'
import type { Answer, Conversation, ConversationSummary, Setup, Turn } from '#shared/playground.ts'
import type { Db } from '../schema.ts'
import type { Store } from '../store.ts'
import { requireWorkspace } from './workspaces.ts'

export interface ConversationKey {
  workspace: string
  id: string
}

export async function listConversations(db: Db, workspace: string): Promise<ConversationSummary[]> {
  await requireWorkspace(db, workspace)
  return db
    .selectFrom('conversations')
    .select(['id', 'title', 'updated_at'])
    .where('tenant_id', '=', workspace)
    .orderBy('updated_at', 'desc')
    .execute()
}

export async function readConversation(db: Db, key: ConversationKey): Promise<Conversation> {
  const details = await readDetails(db, key)
  const turnsOf = db.selectFrom('conversation_turns as turn').where('conversation_id', '=', key.id)
  const turns = await turnsOf.select(['id', 'text', 'images_json']).orderBy('position').execute()
  const answers = await turnsOf
    .innerJoin('conversation_answers as answer', 'answer.turn_id', 'turn.id')
    .select(['turn_id', 'answer_json'])
    .orderBy('answer.position')
    .execute()
  const byTurn = Map.groupBy(answers, ({ turn_id }) => turn_id)
  return {
    ...details,
    turns: turns.map(({ id, text, images_json }) => ({
      id,
      text,
      images: JSON.parse(images_json) as ImageBlock[],
      answers: (byTurn.get(id) ?? []).map(({ answer_json }) => parseExactJson(answer_json) as Answer),
    })),
  }
}

export async function readDetails(db: Db, { workspace, id }: ConversationKey): Promise<Omit<Conversation, 'turns'>> {
  const row = await db
    .selectFrom('conversations')
    .select(['title', 'updated_at', 'setup_json'])
    .where('tenant_id', '=', workspace)
    .where('id', '=', id)
    .executeTakeFirst()
  if (!row) throw new ModelbayError('INPUT_INVALID', { field: 'id', reason: 'conversation_not_found' })
  return { id, title: row.title, updated_at: row.updated_at, setup: JSON.parse(row.setup_json) as Setup }
}

export async function insertConversation(db: Db, { workspace, id }: ConversationKey, title: string): Promise<void> {
  await requireWorkspace(db, workspace)
  await db
    .insertInto('conversations')
    .values({ id, tenant_id: workspace, title, updated_at: new Date().toISOString(), setup_json: '{}' })
    .execute()
}

export async function appendTurn(db: Db, key: ConversationKey, setup: Setup, turn: Turn): Promise<void> {
  await readDetails(db, key)
  await db
    .updateTable('conversations')
    .set({ setup_json: JSON.stringify(setup), updated_at: new Date().toISOString() })
    .where('id', '=', key.id)
    .execute()
  const position = db
    .selectFrom('conversation_turns')
    .where('conversation_id', '=', key.id)
    .select(({ fn }) => fn.countAll<number>().as('count'))
  const { id, text, images, answers } = turn
  await db
    .insertInto('conversation_turns')
    .values({ id, conversation_id: key.id, position, text, images_json: JSON.stringify(images) })
    .execute()
  const rows = answers.map((answer, column) => ({
    id: answer.id,
    turn_id: id,
    position: column,
    answer_json: encodeAnswer(answer),
  }))
  await db.insertInto('conversation_answers').values(rows).execute()
}

/** Does nothing where the conversation has been deleted. */
export async function updateAnswer(db: Db, answer: Answer): Promise<void> {
  await db
    .updateTable('conversation_answers')
    .set({ answer_json: encodeAnswer(answer) })
    .where('id', '=', answer.id)
    .execute()
}

export async function updateTitle(db: Db, id: string, title: string): Promise<void> {
  await db.updateTable('conversations').set({ title }).where('id', '=', id).execute()
}

export async function eraseConversation(store: Store, { workspace, id }: ConversationKey): Promise<void> {
  await store.erase((db) =>
    db.deleteFrom('conversations').where('tenant_id', '=', workspace).where('id', '=', id).execute(),
  )
}

/** An unfinished answer is stored as it should read if its process dies, so nothing needs mending afterwards. */
function encodeAnswer(answer: Answer): string {
  if (answer.status !== 'running' && answer.status !== 'waiting') return JSON.stringify(answer)
  const error = new ModelbayError('MODEL_STREAM_INTERRUPTED', { reason: 'answer_interrupted' }).toJSON()
  return JSON.stringify({ ...answer, status: 'failed', pending_calls: [], error } satisfies Answer)
}
