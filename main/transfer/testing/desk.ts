import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { makeScratch } from '#e2e/support/index.ts'
import { createApp } from '#main/app.ts'
import type { ExportFormat, ImportRequest, LeftOut } from '#shared/transfer.ts'

export const workspace = 'default'

export const reasons = (list: LeftOut[]) => list.map(({ name, error }) => `${name}: ${error.reason}`)

export const fixture = (name: string) => readFile(new URL(`../fixtures/${name}`, import.meta.url), 'utf8')

/** The real core with these variables set, and a folder for files. Both go when the test ends. */
export async function openDesk(variables: Record<string, string | undefined> = {}) {
  const [data, files] = [await makeScratch(), await makeScratch()]
  const { home, env } = data
  const app = await createApp({ version: '0.0.0-test', home, env: { ...env, ...variables } })
  onTestFinished(async () => {
    await app.close()
    await Promise.all([data.remove(), files.remove()])
  })
  const path = join(files.home, 'file')
  const importFile = (more: Partial<ImportRequest> = {}) =>
    app.transfer.importFile({ workspace, path, dry_run: false, ...more })
  return {
    app,
    home,
    folder: files.home,
    path,
    importFile,
    models: async () => Object.fromEntries((await app.models.list(workspace)).map((model) => [model.name, model])),
    importText: async (text: string, more?: Partial<ImportRequest>) => {
      await writeFile(path, text)
      return importFile(more)
    },
    exportText: async (format: ExportFormat, from = workspace) => {
      const report = await app.transfer.exportFile({ workspace: from, path, format, force: true })
      return { report, text: await readFile(path, 'utf8') }
    },
  }
}
