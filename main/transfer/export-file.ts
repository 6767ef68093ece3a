// The export, as tasks for the worker thread.
import { basename, resolve } from 'node:path'
import { MAX_TEXT_BYTES, MAX_TEXT_MIB } from '#main/files/read-file.ts'
import { writeExport } from '#main/files/write-export.ts'
import { listHolders } from '#main/models/role-holders.ts'
import { viewOf } from '#main/models/view.ts'
import { protocolOf } from '#main/protocols/table.ts'
import { listModels } from '#main/store/tables/model-configs.ts'
import { listProviders } from '#main/store/tables/providers.ts'
import { listRoutes } from '#main/store/tables/routes.ts'
import { requireWorkspace } from '#main/store/tables/workspaces.ts'
import { compress, type Compressed } from '#shared/compressed.ts'
import { isDemo } from '#shared/demo.ts'
import type { ExportReport, ExportRequest, LeftOut } from '#shared/transfer.ts'
import { fault, labelOf, leftOut, type Outgoing, type TransferContext } from './contents.ts'
import { LITELLM_EXPORT, writeLiteLlm } from './litellm/write-config.ts'
import { MODELBAY_EXPORT, writeModelbayJson } from './modelbay-json.ts'
import { modelWithoutSecrets, providerWithoutSecrets, secretsOf } from './without-secrets.ts'

const FORMATS = {
  modelbay: { write: writeModelbayJson, kind: MODELBAY_EXPORT },
  litellm: { write: writeLiteLlm, kind: LITELLM_EXPORT },
}

export async function exportForWindow(
  request: ExportRequest,
  context: TransferContext,
): Promise<Compressed<ExportReport>> {
  return compress(await exportFile(request, context))
}

export async function exportFile(request: ExportRequest, context: TransferContext): Promise<ExportReport> {
  const { workspace, path, force, format } = request
  const { platform, onProgress, throwIfCancelled } = context
  const { store, vault } = await context.openStore()
  const stored = await store.read(async (db) => {
    await requireWorkspace(db, workspace)
    const [models, providers] = [await listModels(db, workspace), await listProviders(db, workspace)]
    return { models, providers, routes: await listRoutes(db, workspace), roles: await listHolders(db, workspace) }
  })
  const outgoing: Outgoing = { providers: [], models: [], routes: [], roles: {} }
  const skipped: LeftOut[] = []
  const notes: LeftOut[] = []

  let done = 0
  function addTo<Item>(list: Item[], name: string, clean: () => { clean: Item; removed: string[] }): void {
    onProgress({ done: ++done, total: stored.providers.length + stored.models.length })
    throwIfCancelled()
    try {
      const { clean: item, removed } = clean()
      list.push(item)
      notes.push(...removed.map((field) => leftOut(name, fault(field, 'secret_removed'))))
    } catch (error) {
      skipped.push(leftOut(labelOf(name), error))
    }
  }

  const secrets = new Map<string | null, string[]>()
  for (const { sealed_credentials: sealed } of [...stored.providers, ...stored.models])
    if (!secrets.has(sealed)) secrets.set(sealed, await secretsOf(vault, sealed))

  for (const model of stored.models) {
    addTo(outgoing.models, model.name, () => {
      protocolOf(model.api_protocol)
      if (format === 'litellm' && isDemo(model.base_url)) throw fault('base_url', 'demo_stays')
      return modelWithoutSecrets(viewOf(model), secrets.get(model.sealed_credentials) ?? [])
    })
  }

  const inUse = new Set(stored.models.map(({ provider_id }) => provider_id))
  const carried = new Set(outgoing.models.map(({ provider_id }) => provider_id))
  for (const provider of stored.providers) {
    // All its models were skipped and reported, so the provider is skipped without a further note.
    if (inUse.has(provider.id) && !carried.has(provider.id)) continue
    addTo(outgoing.providers, provider.name, () => {
      if (format === 'litellm' && !inUse.has(provider.id)) throw fault('models', 'litellm_needs_models')
      return providerWithoutSecrets(provider, secrets.get(provider.sealed_credentials) ?? [])
    })
  }

  const names = new Map(outgoing.models.map(({ id, name }) => [id, name]))
  for (const { name, member_ids } of stored.routes) {
    const members = member_ids.flatMap((id) => names.get(id) ?? [])
    if (members.length > 0) outgoing.routes.push({ name, members, is_default: name === stored.roles.main })
    else skipped.push(leftOut(name, fault('members', 'route_left_empty')))
  }

  // A default route is marked on its own entry.
  const mayHold = (role: string): { name: string }[] => [
    ...outgoing.models,
    ...(role === 'main' ? [] : outgoing.routes),
  ]
  outgoing.roles = Object.fromEntries(
    Object.entries(stored.roles).filter(([role, holder]) => mayHold(role).some(({ name }) => name === holder)),
  )

  const { write, kind } = FORMATS[format]
  const written = write(outgoing)
  if (Buffer.byteLength(written.text) > MAX_TEXT_BYTES)
    notes.unshift(leftOut(basename(path), fault('path', 'too_large_to_import', { max: MAX_TEXT_MIB })))
  throwIfCancelled()
  await writeExport({ path, force }, kind, written.text, platform.home)
  return {
    path: resolve(path),
    providers: outgoing.providers.length,
    models: outgoing.models.length,
    routes: outgoing.routes.length,
    variables: written.variables,
    skipped,
    notes: [...notes, ...written.notes],
  }
}
