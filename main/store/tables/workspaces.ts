import { randomUUID } from 'node:crypto'
import { ModelbayError } from '#shared/errors.ts'
import type { WorkspaceContents, WorkspaceView } from '#shared/fleet.ts'
import { DEFAULT_WORKSPACE } from '#shared/models.ts'
import type { Db } from '../schema.ts'

export async function requireWorkspace(db: Db, workspace: string): Promise<void> {
  const found = await db.selectFrom('workspaces').select('id').where('id', '=', workspace).executeTakeFirst()
  if (!found) throw new ModelbayError('WORKSPACE_NOT_FOUND', { field: 'workspace' })
}

/** The default first, then by name. */
export function listWorkspaces(db: Db): Promise<WorkspaceView[]> {
  return db
    .selectFrom('workspaces')
    .leftJoin('model_configs', 'tenant_id', 'workspaces.id')
    .select(({ fn }) => ['workspaces.id as name', fn.count<number>('tenant_id').as('models')])
    .groupBy('workspaces.id')
    .orderBy((compare) => compare('workspaces.id', '<>', DEFAULT_WORKSPACE))
    .orderBy('workspaces.id')
    .execute()
}

/** Its calls are counted apart, in the call log. */
export async function readContents(db: Db, id: string): Promise<Omit<WorkspaceContents, 'calls'>> {
  const workspace = (await listWorkspaces(db)).find(({ name }) => name === id)
  if (!workspace) throw new ModelbayError('WORKSPACE_NOT_FOUND', { field: 'name' })
  const namesIn = async (table: 'routes' | 'gateway_tokens' | 'suites'): Promise<string[]> => {
    const rows = await db.selectFrom(table).select('name').where('tenant_id', '=', id).orderBy('name').execute()
    return rows.map(({ name }) => name)
  }
  const { conversations } = await db
    .selectFrom('conversations')
    .select(({ fn }) => fn.countAll<number>().as('conversations'))
    .where('tenant_id', '=', id)
    .executeTakeFirstOrThrow()
  return {
    models: workspace.models,
    routes: await namesIn('routes'),
    tokens: await namesIn('gateway_tokens'),
    suites: await namesIn('suites'),
    conversations,
  }
}

export async function insertWorkspace(db: Db, id: string): Promise<void> {
  await db
    .insertInto('workspaces')
    .values({ id, created_at: new Date().toISOString(), log_key: randomUUID() })
    .execute()
}

/** The schema takes its routes, tokens, results, suites and conversations with it. Its calls are hidden until they are pruned. */
export async function deleteWorkspace(db: Db, id: string): Promise<void> {
  await db.deleteFrom('model_configs').where('tenant_id', '=', id).execute()
  await db.deleteFrom('workspaces').where('id', '=', id).execute()
}
