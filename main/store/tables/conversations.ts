import { ModelbayError } from '#shared/errors.ts'
import { parseExactJson } from '#shared/json.ts'
import type {
  Answer,
  AttachedFile,
  AttachedImage,
  Conversation,
  ConversationSummary,
  Setup,
  StoredConversation,
  StoredTurn,
} from '#shared/playground.ts'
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

export async function readConversation(db: Db, key: ConversationKey): Promise<StoredConversation> {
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
    turns: turns.map(({ id, text, images_json }) => {
      const attachments = JSON.parse(images_json) as (AttachedImage | AttachedFile)[]
      return {
        id,
        text,
        images: attachments.filter((block) => block.type === 'image'),
        files: attachments.filter((block) => block.type === 'file'),
        answers: (byTurn.get(id) ?? []).map(decodeAnswer),
      }
    }),
  }
}

/** All of a conversation that can change, short of a new turn. */
export interface LatestState extends Omit<Conversation, 'turns'> {
  turn_id?: string
  /** Those of the last turn. */
  answers: Answer[]
}

/** Reads no attachments, so it is cheap however large they are. */
export async function readLatestState(db: Db, key: ConversationKey): Promise<LatestState> {
  const details = await readDetails(db, key)
  const lastTurn = db
    .selectFrom('conversation_turns')
    .where('conversation_id', '=', key.id)
    .select('id')
    .orderBy('position', 'desc')
    .limit(1)
  const rows = await db
    .selectFrom('conversation_answers')
    .where('turn_id', '=', lastTurn)
    .select(['turn_id', 'answer_json'])
    .orderBy('position')
    .execute()
  return { ...details, turn_id: rows[0]?.turn_id, answers: rows.map(decodeAnswer) }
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

export async function appendTurn(db: Db, key: ConversationKey, setup: Setup, turn: StoredTurn): Promise<void> {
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

function decodeAnswer({ answer_json }: { answer_json: string }): Answer {
  return parseExactJson(answer_json) as Answer
}

/** An unfinished answer is stored as it should read if its process dies, so nothing needs mending afterwards. */
function encodeAnswer(answer: Answer): string {
  if (answer.status !== 'running' && answer.status !== 'waiting') return JSON.stringify(answer)
  const error = new ModelbayError('MODEL_STREAM_INTERRUPTED', { reason: 'answer_interrupted' }).toJSON()
  return JSON.stringify({ ...answer, status: 'failed', pending_calls: [], error } satisfies Answer)
}
