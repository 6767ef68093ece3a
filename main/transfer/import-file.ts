import { createHmac, randomBytes } from 'node:crypto'
import { sealCredentials, WAITING_FOR_KEY } from '#main/models/credentials.ts'
import { insertModel, listModels, updateModel } from '#main/store/tables/model-configs.ts'
import { isAt, listPaused, placeOf } from '#main/store/tables/rollouts.ts'
import { insertRoute, listRoutes, updateRoute } from '#main/store/tables/routes.ts'
import type { Db, ModelConfig } from '#main/store/schema.ts'
import { requireWorkspace } from '#main/store/tables/workspaces.ts'
import type { ImportReport, ImportRequest } from '#shared/transfer.ts'
import { type Checked, checkEntries } from './check-entries.ts'
import { fault } from './contents.ts'
import { type Destination, endpointOf } from './match.ts'
import type { Pace } from './pace.ts'
import { type Plan, planImport } from './plan.ts'
import { readSource } from './read-source.ts'
import type { TransferParts } from './transfer.ts'

/** A digest covers API keys, so it is keyed: nobody who sees one can test guesses against it. */
const DIGEST_KEY = randomBytes(32)

type KeysBySealed = Map<ModelConfig['sealed_credentials'], string[] | undefined>

export async function importFile(parts: TransferParts, request: ImportRequest, pace: Pace): Promise<ImportReport> {
  const { store, vault, changes, platform } = parts
  const { workspace, dry_run, previewed } = request
  const contents = await readSource(request, platform)
  // A model is checked, sealed and inserted. A route is only inserted.
  pace.progress.total = dry_run ? contents.models.length : 3 * contents.models.length + contents.routes.length
  const { checked, invalid } = await checkEntries(vault, contents.models, pace)
  // A keychain can be slow, so opening and sealing come before the transaction.
  const keys = await openSavedKeys(parts, workspace, checked)

  async function planOn(db: Db): Promise<Plan & { digest: string }> {
    const plan = planImport(await survey(db, workspace, keys), checked, contents.routes)
    const digest = digestOf(workspace, plan)
    if (previewed !== undefined && previewed !== digest) throw fault('path', 'import_changed')
    return { ...plan, digest }
  }

  async function carryOut(): ReturnType<typeof planOn> {
    for (const entry of checked) {
      await pace.step()
      entry.credentials = await sealCredentials(vault, WAITING_FOR_KEY, entry.patch)
    }
    const applied = await store.write(async (db) => {
      const plan = await planOn(db)
      await apply(db, workspace, plan, pace)
      return plan
    })
    changes.announce('models')
    return applied
  }

  const plan = await (dry_run ? store.read(planOn) : carryOut())
  return {
    format: contents.format,
    dry_run,
    digest: plan.digest,
    ...outlineOf(plan),
    skipped: [...invalid, ...plan.skipped, ...(contents.skipped ?? [])],
    notes: plan.notes,
    tenants: contents.tenants ?? [],
    wants_secret: contents.wants_secret ?? false,
  }
}

function outlineOf({ models, routes }: Plan): Pick<ImportReport, 'models' | 'routes' | 'changed_routes'> {
  const namesOf = (members: ModelConfig[]): string[] => members.map(({ name }) => name)
  return {
    models: models.map(({ model: { name, api_protocol, base_url, model, key_status, trust_status, is_default } }) => ({
      name,
      api_protocol,
      base_url,
      model,
      key_status,
      trust_status,
      is_default,
    })),
    routes: routes.flatMap(({ name, members, before }) => (before ? [] : { name, members: namesOf(members) })),
    changed_routes: routes.flatMap(({ name, members, before }) =>
      before ? { name, members: namesOf(members), before: namesOf(before.members) } : [],
    ),
  }
}

/** Of all that the plan would write, and of where its keys come from. */
function digestOf(workspace: string, plan: Plan): string {
  const hmac = createHmac('sha256', DIGEST_KEY).update(JSON.stringify([workspace, outlineOf(plan), plan.notes]))
  for (const { entry } of plan.models)
    hmac.update(JSON.stringify([{ ...entry.fields, name: null }, entry.patch.keys, [...entry.patch.headers]]))
  return hmac.digest('base64url')
}

/** Only of the models that an entry could match, so that a first import never asks the keychain. */
async function openSavedKeys(
  { store, vault }: TransferParts,
  workspace: string,
  entries: Checked[],
): Promise<KeysBySealed> {
  const endpoints = new Set(entries.filter(({ patch }) => patch.keys?.length).map(({ fields }) => endpointOf(fields)))
  const keys: KeysBySealed = new Map()
  for (const model of await store.read((db) => listModels(db, workspace))) {
    if (!endpoints.has(endpointOf(model))) continue
    const opened = await vault.open(model.sealed_credentials).catch(() => undefined)
    keys.set(model.sealed_credentials, opened?.keys)
  }
  return keys
}

async function survey(db: Db, workspace: string, keys: KeysBySealed): Promise<Destination> {
  await requireWorkspace(db, workspace)
  const paused = await listPaused(db, workspace)
  return {
    workspace,
    models: await listModels(db, workspace),
    routes: await listRoutes(db, workspace),
    keysOf: (model) => keys.get(model.sealed_credentials),
    isPaused: (model) => paused.some((place) => isAt(place, placeOf(model))),
  }
}

async function apply(db: Db, tenant_id: string, plan: Plan, pace: Pace): Promise<void> {
  for (const { before, after } of plan.renamed) await updateModel(db, before, after)
  for (const { model } of plan.models) {
    await pace.step()
    await insertModel(db, model)
  }
  for (const { name, members, before } of plan.routes) {
    await pace.step()
    const route = { tenant_id, name, member_ids: members.map(({ id }) => id) }
    await (before ? updateRoute(db, { ...route, id: before.id }) : insertRoute(db, route))
  }
}
