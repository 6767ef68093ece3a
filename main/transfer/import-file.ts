import { sealCredentials, WAITING_FOR_KEY } from '#main/models/credentials.ts'
import { insertModel, listModels } from '#main/store/model-configs.ts'
import { listPaused } from '#main/store/rollouts.ts'
import { insertRoute, listRoutes } from '#main/store/routes.ts'
import type { Db } from '#main/store/schema.ts'
import { requireWorkspace } from '#main/store/workspaces.ts'
import type { ImportReport } from '#shared/transfer.ts'
import { checkEntries } from './check-entries.ts'
import type { Pace } from './pace.ts'
import { type Destination, type Plan, planImport } from './plan.ts'
import { readSource } from './read-source.ts'
import type { ImportRequest, TransferParts } from './transfer.ts'

export async function importFile(parts: TransferParts, request: ImportRequest, pace: Pace): Promise<ImportReport> {
  const { store, vault, changes, platform } = parts
  const { workspace, dry_run } = request
  const contents = await readSource(request, platform.env)
  // A model is checked, sealed and inserted. A route is only inserted.
  pace.progress.total = dry_run ? contents.models.length : 3 * contents.models.length + contents.routes.length
  const { checked, invalid } = await checkEntries(vault, contents.models, pace)
  const planOn = async (db: Db): Promise<Plan> => planImport(await survey(db, workspace), checked, contents.routes)

  async function carryOut(): Promise<Plan> {
    // A keychain can be slow, so sealing comes before the transaction.
    for (const entry of checked) {
      await pace.step()
      entry.credentials = await sealCredentials(vault, WAITING_FOR_KEY, entry.patch)
    }
    const plan = await store.write(async (db) => insert(db, workspace, await planOn(db), pace))
    changes.announce('models')
    return plan
  }

  const { models, routes, skipped, notes } = await (dry_run ? store.read(planOn) : carryOut())
  return {
    format: contents.format,
    dry_run,
    models: models.map(({ name, api_protocol, base_url, model, key_status, trust_status, is_default }) => ({
      name,
      api_protocol,
      base_url,
      model,
      key_status,
      trust_status,
      is_default,
    })),
    routes: routes.map(({ name, members }) => ({ name, members: members.map((member) => member.name) })),
    skipped: [...invalid, ...skipped, ...(contents.skipped ?? [])],
    notes,
    tenants: contents.tenants ?? [],
    wants_secret: contents.wants_secret ?? false,
  }
}

async function survey(db: Db, workspace: string): Promise<Destination> {
  await requireWorkspace(db, workspace)
  const routes = await listRoutes(db, workspace)
  return {
    workspace,
    models: await listModels(db, workspace),
    route_names: routes.map(({ name }) => name),
    paused: await listPaused(db, workspace),
  }
}

async function insert(db: Db, tenant_id: string, plan: Plan, pace: Pace): Promise<Plan> {
  for (const model of plan.models) {
    await pace.step()
    await insertModel(db, model)
  }
  for (const { name, members } of plan.routes) {
    await pace.step()
    await insertRoute(db, { tenant_id, name, member_ids: members.map(({ id }) => id) })
  }
  return plan
}
