// The import, as tasks for the worker thread: read the file, check it, plan the changes, and make them in one transaction.
import { createHmac } from 'node:crypto'
import { sealCredentials, WAITING_FOR_KEY } from '#main/models/credentials.ts'
import { lookUp } from '#main/models/facts/tasks.ts'
import { listHolders } from '#main/models/role-holders.ts'
import { commitProviderEdit } from '#main/providers/provider-edit.ts'
import type { Credentials, Vault } from '#main/secrets/vault.ts'
import type { Catalogued, Db, ModelConfig, Provider } from '#main/store/schema.ts'
import { audit } from '#main/store/tables/audit-log.ts'
import { insertModel, listModels, updateModel } from '#main/store/tables/model-configs.ts'
import { listProviders, originOf, saveProvider, usualUrl } from '#main/store/tables/providers.ts'
import { isAt, listPaused, placeOf } from '#main/store/tables/rollouts.ts'
import { insertRoute, listRoutes, makeRouteDefault, updateRoute } from '#main/store/tables/routes.ts'
import { requireWorkspace } from '#main/store/tables/workspaces.ts'
import { compress, type Compressed } from '#shared/compressed.ts'
import type { ImportChanges, ImportReport, ImportRequest } from '#shared/transfer.ts'
import { type Account, type CheckedModel, checkEntries } from './check-entries.ts'
import { type Contents, fault, hostOf, type TransferContext } from './contents.ts'
import { applyRoles } from './import-roles.ts'
import type { Destination } from './match.ts'
import { type Plan, planImport } from './plan.ts'
import { readSource } from './read-source.ts'

type Input = ImportRequest & { digestKey: string }

/** Decrypted credentials, by their encrypted text. */
type OpenedCredentials = Map<string | null, Credentials | undefined>

export async function importForWindow(input: Input, context: TransferContext): Promise<Compressed<ImportReport>> {
  return compress(await importFile(input, context))
}

export async function importFile(input: Input, context: TransferContext): Promise<ImportReport> {
  return importContents({ ...input, contents: await readSource(input, context.platform) }, context)
}

/** Called from another task, and not a task itself: `Contents` holds functions, so it cannot be sent to a thread. */
export async function importContents(
  { contents, ...input }: Omit<Input, 'path'> & { contents: Contents },
  context: TransferContext,
): Promise<ImportReport> {
  const { workspace, dry_run, previewed, digestKey } = input
  const { platform, onProgress, throwIfCancelled } = context
  const { store, vault } = await context.openStore()

  // Each provider and model is checked, and then written. A route is only written.
  const [providers, models] = [contents.providers?.length ?? 0, contents.models.length]
  let total = dry_run ? providers + models : 2 * (providers + models) + contents.routes.length
  let done = 0
  function step(): void {
    onProgress({ done: ++done, total })
    throwIfCancelled()
  }

  const checked = await checkEntries(contents, vault, platform.env, step)
  const accounts = new Set([...checked.providers, ...checked.models.map(({ account }) => account)])
  // A keychain can be slow, so opening and sealing come before the transaction.
  const opened = await openCredentials(vault, await store.read((db) => listProviders(db, workspace)), accounts)
  for (const account of dry_run ? [] : accounts) {
    throwIfCancelled()
    account.stored = await sealCredentials(vault, WAITING_FOR_KEY, account.patch)
  }
  const catalogued = await lookUpAll(dry_run ? [] : checked.models, throwIfCancelled)

  async function run(db: Db): Promise<ImportReport> {
    const plan = planImport(await readDestination(db, workspace, opened), checked, contents)
    const changes = describe(plan)
    const digest = digestOf(digestKey, workspace, changes, plan)
    if (previewed !== undefined && previewed !== digest) throw fault('path', 'import_changed')
    // Only now is it known how much there is to write.
    total = done + plan.providers.length + plan.models.length + plan.routes.length
    for (const model of plan.models) model.catalogued = catalogued.get(catalogueKeyOf(model)) ?? null
    if (!dry_run) await apply(db, workspace, plan, step)
    throwIfCancelled()
    return {
      format: contents.format,
      dry_run,
      digest,
      ...changes,
      skipped: [...checked.invalid, ...plan.skipped, ...(contents.skipped ?? [])],
      tenants: contents.tenants ?? [],
      wants_secret: contents.wants_secret ?? false,
    }
  }
  return dry_run ? store.read(run) : store.write(run)
}

const catalogueKeyOf = ({ base_url, model }: Pick<ModelConfig, 'base_url' | 'model'>): string => `${base_url} ${model}`

/** Looks the models up in the catalogue now, so that the first listing after the import is quick. */
async function lookUpAll(
  models: CheckedModel[],
  throwIfCancelled: () => void,
): Promise<Map<string, Catalogued | undefined>> {
  const entries = new Map<string, Catalogued | undefined>()
  for (const { fields } of models) {
    throwIfCancelled()
    if (!entries.has(catalogueKeyOf(fields))) entries.set(catalogueKeyOf(fields), (await lookUp([fields]))[0])
  }
  return entries
}

/** Decrypts only at origins for which the file brings credentials, so that an import without any asks no keychain. */
async function openCredentials(vault: Vault, saved: Provider[], accounts: Set<Account>): Promise<OpenedCredentials> {
  const withSecrets = [...accounts].filter(({ patch }) => patch.keys?.length || patch.headers.size)
  const origins = new Set(withSecrets.map(({ origin }) => origin))
  const opened: OpenedCredentials = new Map([[null, await vault.open(null)]])
  for (const { sealed_credentials: sealed } of saved.filter((provider) => origins.has(originOf(usualUrl(provider)))))
    opened.set(sealed, await vault.open(sealed).catch(() => undefined))
  return opened
}

async function readDestination(db: Db, workspace: string, opened: OpenedCredentials): Promise<Destination> {
  await requireWorkspace(db, workspace)
  const paused = await listPaused(db, workspace)
  return {
    workspace,
    providers: await listProviders(db, workspace),
    models: await listModels(db, workspace),
    routes: await listRoutes(db, workspace),
    roles: await listHolders(db, workspace),
    credentialsOf: ({ sealed_credentials }) => opened.get(sealed_credentials),
    isPaused: (model) => paused.some((place) => isAt(place, placeOf(model))),
  }
}

function describe({ providers, models, routes, roles, variables, notes }: Plan): ImportChanges {
  const namesOf = (members: ModelConfig[]): string[] => members.map(({ name }) => name)
  return {
    providers: providers.map(({ provider, change, source }) => ({
      name: provider.name,
      change,
      host: hostOf(usualUrl(provider)),
      base_urls: provider.base_urls,
      key_status: provider.key_status,
      key_count: (source?.credentials.keys ?? provider.key_hints).length,
    })),
    models: models.map(({ name, provider, api_protocol, base_url, model, key_status, trust_status, is_default }) => ({
      name,
      provider,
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
    default_route: routes.find(({ is_default }) => is_default)?.name ?? null,
    roles,
    variables,
    notes,
  }
}

/** Covers all that the plan would write, also what the report does not show. */
function digestOf(key: string, workspace: string, changes: ImportChanges, { providers, models }: Plan): string {
  const hmac = createHmac('sha256', key).update(JSON.stringify([workspace, changes]))
  for (const { provider, before, source } of providers)
    hmac.update(
      JSON.stringify([provider.preset, provider.price_multiplier, before?.sealed_credentials, source?.credentials]),
    )
  for (const { kind, options_by_protocol, temperature, max_output_tokens, key_order, user_facts } of models)
    hmac.update(JSON.stringify([kind, options_by_protocol, temperature, max_output_tokens, key_order, user_facts]))
  return hmac.digest('base64url')
}

async function apply(db: Db, tenant_id: string, plan: Plan, step: () => void): Promise<void> {
  for (const { provider, before } of plan.providers) {
    step()
    await (before ? commitProviderEdit(db, { before, after: provider }) : saveProvider(db, provider))
    if (!before && !provider.automatic) await audit(db, 'provider', provider, 'created')
  }
  for (const { before, after } of plan.renamed) await updateModel(db, before, after)
  for (const model of plan.models) {
    step()
    await insertModel(db, model)
  }
  for (const { name, members, before, is_default } of plan.routes) {
    step()
    const route = { tenant_id, name, member_ids: members.map(({ id }) => id) }
    if (before) await updateRoute(db, { ...route, id: before.id })
    else if (is_default) await makeRouteDefault(db, await insertRoute(db, route))
    else await insertRoute(db, route)
  }
  await applyRoles(db, tenant_id, plan.roles)
}
