import { ModelbayError } from '#shared/errors.ts'
import type { Db } from './schema.ts'

export async function requireWorkspace(db: Db, workspace: string): Promise<void> {
  const found = await db.selectFrom('workspaces').select('id').where('id', '=', workspace).executeTakeFirst()
  if (!found) throw new ModelbayError('WORKSPACE_NOT_FOUND', { field: 'workspace' })
}
