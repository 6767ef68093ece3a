import { basename, resolve } from 'node:path'
import { MAX_TEXT_BYTES, MAX_TEXT_MIB } from '#main/files/read-file.ts'
import { writeExport } from '#main/files/write-export.ts'
import { viewOf } from '#main/models/view.ts'
import { protocolOf } from '#main/protocols/table.ts'
import { listModels } from '#main/store/tables/model-configs.ts'
import { listRoutes } from '#main/store/tables/routes.ts'
import { requireWorkspace } from '#main/store/tables/workspaces.ts'
import { isDemo } from '#shared/demo.ts'
import type { ExportReport, ExportRequest, LeftOut } from '#shared/transfer.ts'
import { fault, labelOf, leftOut, type Outgoing } from './contents.ts'
import { LITELLM_EXPORT, writeLiteLlm } from './litellm/write-config.ts'
import { MODELBAY_EXPORT, writeModelbayJson } from './modelbay-json.ts'
import type { Pace } from './pace.ts'
import type { TransferParts } from './transfer.ts'
import { secretsOf, withoutSecrets } from './without-secrets.ts'

const FORMATS = {
  modelbay: { write: writeModelbayJson, kind: MODELBAY_EXPORT },
  litellm: { write: writeLiteLlm, kind: LITELLM_EXPORT },
}

export async function exportFile(
  parts: TransferParts,
  { workspace, path, force, format }: ExportRequest,
  pace: Pace,
): Promise<ExportReport> {
  const { store, vault, platform } = parts
  const stored = await store.read(async (db) => {
    await requireWorkspace(db, workspace)
    return { models: await listModels(db, workspace), routes: await listRoutes(db, workspace) }
  })
  const outgoing: Outgoing = { models: [], routes: [] }
  const skipped: LeftOut[] = []
  const notes: LeftOut[] = []

  for (const model of stored.models) {
    await pace.step()
    try {
      protocolOf(model.api_protocol)
      if (format === 'litellm' && isDemo(model.base_url)) throw fault('base_url', 'demo_stays')
      const { clean, removed } = withoutSecrets(viewOf(model), await secretsOf(vault, model))
      outgoing.models.push(clean)
      notes.push(...removed.map((field) => leftOut(model.name, fault(field, 'secret_removed'))))
    } catch (error) {
      skipped.push(leftOut(labelOf(model.name), error))
    }
  }

  const names = new Map(outgoing.models.map(({ id, name }) => [id, name]))
  for (const { name, member_ids } of stored.routes) {
    const members = member_ids.flatMap((id) => names.get(id) ?? [])
    if (members.length > 0) outgoing.routes.push({ name, members })
    else skipped.push(leftOut(name, fault('members', 'route_left_empty')))
  }

  const { write, kind } = FORMATS[format]
  const written = write(outgoing)
  if (Buffer.byteLength(written.text) > MAX_TEXT_BYTES)
    notes.unshift(leftOut(basename(path), fault('path', 'too_large_to_import', { max: MAX_TEXT_MIB })))
  await pace.pause()
  await writeExport({ path, force }, kind, written.text, platform.home)
  return {
    path: resolve(path),
    models: outgoing.models.length,
    routes: outgoing.routes.length,
    skipped,
    notes: [...notes, ...written.notes],
  }
}
