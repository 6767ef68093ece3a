import { type Draft, DRAFT_PARTS, type DraftChange } from '#shared/playground.ts'
import type { Db } from '../schema.ts'
import { readDetails } from './conversations.ts'
import { requireWorkspace } from './workspaces.ts'

export interface DraftKey {
  workspace: string
  id?: string
}

export async function readDraft(db: Db, { workspace, id }: DraftKey): Promise<Draft> {
  const rows = await db
    .selectFrom('conversation_drafts')
    .select(['part', 'value_json'])
    .where('tenant_id', '=', workspace)
    .where('conversation_id', 'is', id ?? null)
    .execute()
  return Object.fromEntries(rows.map(({ part, value_json }) => [part, JSON.parse(value_json)]))
}

export async function changeDraft(db: Db, { workspace, id }: DraftKey, change: DraftChange): Promise<void> {
  await (id === undefined ? requireWorkspace(db, workspace) : readDetails(db, { workspace, id }))
  for (const part of DRAFT_PARTS.filter((name) => change[name] !== undefined)) {
    await db
      .deleteFrom('conversation_drafts')
      .where('tenant_id', '=', workspace)
      .where('conversation_id', 'is', id ?? null)
      .where('part', '=', part)
      .execute()
    if (change[part] === null) continue
    await db
      .insertInto('conversation_drafts')
      .values({ tenant_id: workspace, conversation_id: id, part, value_json: JSON.stringify(change[part]) })
      .execute()
  }
}
