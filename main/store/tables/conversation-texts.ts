// What search reads: one row for each conversation, with its title, messages and replies in lower case.
import { sql } from 'kysely'
import { replyText, versionsOf } from '#shared/answers.ts'
import type { Answer } from '#shared/playground.ts'
import type { Db } from '../schema.ts'

/** Also makes full-width letters and digits the same as the ordinary ones. */
export function foldCase(text: string): string {
  return text.normalize('NFKC').toLowerCase()
}

/** The messages, and then every version of every reply. It reads no attachments. */
export async function readPassages(db: Db, id: string): Promise<string[]> {
  const turns = db.selectFrom('conversation_turns as turn').where('conversation_id', '=', id).orderBy('turn.position')
  const messages = await turns.select('text').execute()
  const answers = await turns.innerJoin('conversation_answers', 'turn_id', 'turn.id').select('answer_json').execute()
  return [
    ...messages.map(({ text }) => text),
    ...answers.flatMap(({ answer_json }) => versionsOf(JSON.parse(answer_json) as Answer).map(replyText)),
  ]
}

/** Follows every change to a conversation, in the same transaction. */
export async function refreshText(db: Db, id: string): Promise<void> {
  const row = await db
    .selectFrom('conversations')
    .select(['tenant_id', 'updated_at', 'title'])
    .where('id', '=', id)
    .executeTakeFirst()
  if (!row) return
  const { title, tenant_id, updated_at } = row
  const folded_text = foldCase([title, ...(await readPassages(db, id))].join('\n'))
  await db
    .insertInto('conversation_texts')
    .values({ conversation_id: id, tenant_id, updated_at, folded_text })
    .onConflict((conflict) => conflict.column('conversation_id').doUpdateSet({ updated_at, folded_text }))
    .execute()
}

export async function lastTextRow(db: Db): Promise<number> {
  const last = await db.selectFrom('conversation_texts').select('rowid').orderBy('rowid', 'desc').limit(1).execute()
  return last[0]?.rowid ?? 0
}

export interface TextMatch {
  id: string
  updated_at: string
}

/** Those of the rows after `from` and up to `to` that hold all the words, which are folded already. */
export function matchTexts(db: Db, workspace: string, words: string[], from: number, to: number): Promise<TextMatch[]> {
  return db
    .selectFrom('conversation_texts')
    .select(['conversation_id as id', 'updated_at'])
    .where('rowid', '>', from)
    .where('rowid', '<=', to)
    .where('tenant_id', '=', workspace)
    .where((where) => where.and(words.map((word) => sql<boolean>`instr(folded_text, ${word})`)))
    .execute()
}
