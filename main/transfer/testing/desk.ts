import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { makeScratch } from '#e2e/support/index.ts'
import { type App, createApp } from '#main/app.ts'
import { keychainOf } from '#main/secrets/keychain.ts'
import { Vault } from '#main/secrets/vault.ts'
import { openStore } from '#main/store/store.ts'
import type { Task } from '#main/worker/serve-tasks.ts'
import type { RunOptions, WorkerThread } from '#main/worker/worker-thread.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { ExportFormat, ImportRequest, LeftOut } from '#shared/transfer.ts'
import * as exporting from '../export-file.ts'
import * as importing from '../import-file.ts'
import { Transfer } from '../transfer.ts'

export const workspace = 'default'

export const reasons = (list: LeftOut[]) => list.map(({ name, error }) => `${name}: ${error.reason}`)

export const fixture = (name: string) => readFile(new URL(`../fixtures/${name}`, import.meta.url), 'utf8')

/** Runs the tasks on the test's own thread. A worker that starts from the sources takes a second to load them. */
function withoutThread({ platform, log }: App) {
  const tasks: Record<string, Task> = { ...importing, ...exporting }
  async function run(_: string, name: string, input: never, { signal, onProgress = () => {} }: RunOptions = {}) {
    const store = await openStore(platform.home, log)
    try {
      return await tasks[name]?.(input, {
        platform,
        log,
        keychain: keychainOf(platform),
        openStore: async () => ({ store, vault: new Vault(store, platform) }),
        onProgress,
        signal: signal ?? new AbortController().signal,
        throwIfCancelled() {
          if (signal?.aborted) throw new ModelbayError('MODEL_CANCELLED')
        },
      })
    } finally {
      await store.close()
    }
  }
  return { run } as Pick<WorkerThread, 'run'>
}

/** The real core with these variables set, and a folder for files. Both go when the test ends. */
export async function openDesk(variables: Record<string, string | undefined> = {}, { onWorker = false } = {}) {
  const [data, files] = [await makeScratch(), await makeScratch()]
  const { home, env } = data
  const app = await createApp({ version: '0.0.0-test', home, env: { ...env, ...variables } })
  if (!onWorker) app.transfer = new Transfer(withoutThread(app), app.changes)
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
