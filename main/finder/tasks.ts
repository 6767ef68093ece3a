// The finder's work for the worker thread: reading another tool's file, and adding what was chosen.
import { currentOptions } from '#main/models/fingerprint.ts'
import { checkEntries } from '#main/transfer/check-entries.ts'
import { type Contents, hostOf, leftOut, type ModelEntry, type TransferContext } from '#main/transfer/contents.ts'
import { importContents } from '#main/transfer/import-file.ts'
import { readSource } from '#main/transfer/read-source.ts'
import type { FoundSource } from '#shared/finder.ts'
import type { JsonObject } from '#shared/json.ts'
import type { ImportReport } from '#shared/transfer.ts'
import type { Discovery, Discoveries } from './discovery.ts'

export async function readTool(
  { workspace, source }: { workspace: string; source: Required<FoundSource> },
  { platform, openStore, throwIfCancelled }: TransferContext,
): Promise<Discoveries> {
  const contents = await readSource({ workspace, path: source.path, dry_run: true }, platform)
  const checked = await checkEntries(contents, (await openStore()).vault, platform.env, throwIfCancelled)
  const routing = { routes: contents.routes, roles: contents.roles ?? {} }
  const entriesOf = Map.groupBy(checked.models, ({ account }) => account)
  const discoveries = [...new Set([...entriesOf.keys(), ...checked.providers])].flatMap((account): Discovery[] => {
    const entries = entriesOf.get(account) ?? []
    const models = entries.map(({ fields }) => {
      const { options_by_protocol: _options, ...plain } = fields
      return { ...plain, protocol_options: currentOptions(fields) }
    })
    const listed = checked.providers.find((provider) => provider === account)
    const [connection] = [
      ...models,
      ...Object.entries(listed?.base_urls ?? {}).map(([api_protocol, base_url]) => ({
        api_protocol,
        base_url,
        protocol_options: {},
      })),
    ]
    const {
      credentials,
      price_multiplier,
      stored: { key_status },
      name = hostOf(account.origin),
    } = account
    // With neither a key nor a model there is nothing to take.
    if (!connection || (key_status === 'missing' && models.length === 0)) return []
    const uses = [listed, ...entries].flatMap((one) => one?.variables ?? [])
    const variables = uses.filter(({ is_set }) => is_set).map((use) => use.name)
    return [{ source, name, connection, key_status, credentials, price_multiplier, variables, models, routing }]
  })
  const notes = checked.models.flatMap(({ fields, notes: own }) =>
    // Each account lists its variables itself.
    own
      .filter(({ details }) => !/^variable_(not_)?copied$/.test(details.reason ?? ''))
      .map((note) => leftOut(fields.name, note)),
  )
  return { discoveries, skipped: [...checked.invalid, ...(contents.skipped ?? [])], notes }
}

/** A file's contents, as plain data. */
export interface Additions extends Pick<Contents, 'routes' | 'roles'> {
  providers: JsonObject[]
  models: Omit<ModelEntry, 'notes'>[]
}

export function add(
  { workspace, providers, models, ...routing }: Additions & { workspace: string },
  context: TransferContext,
): Promise<ImportReport> {
  const contents: Contents = {
    ...routing,
    format: 'modelbay',
    providers: providers.map((fields) => ({ label: String(fields.name), read: () => ({ fields, notes: [] }) })),
    models: models.map((entry) => ({ label: String(entry.input.name), read: () => ({ ...entry, notes: [] }) })),
  }
  return importContents({ contents, workspace, dry_run: false, digestKey: '' }, context)
}
