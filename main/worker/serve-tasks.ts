// The worker thread's side of `WorkerThread`.
import { type MessagePort, parentPort, receiveMessageOnPort } from 'node:worker_threads'
import { type Logger, openLog } from '#main/log/logger.ts'
import type { Platform } from '#main/platform.ts'
import type { Keychain } from '#main/secrets/keychain.ts'
import type { Vault } from '#main/secrets/vault.ts'
import type { Store } from '#main/store/store.ts'
import type { Progress } from '#shared/backups.ts'
import { ModelbayError } from '#shared/errors.ts'
import { answerCalls, call } from './rpc.ts'

const PROGRESS_INTERVAL_MS = 50

export interface TaskContext {
  platform: Pick<Platform, 'version' | 'home' | 'env'>
  log: Logger
  /** Asks through the main thread, which alone can reach the desktop's helper. */
  keychain: Keychain
  /** A connection and a vault of the task's own, which last until it ends. */
  openStore(this: void): Promise<{ store: Store; vault: Vault }>
  /** Cheap enough to call for every item. */
  onProgress(this: void, progress: Progress): void
  /** Aborts only when the task yields to the event loop, which awaiting a query does not. */
  signal: AbortSignal
  /** Sees a cancellation at once, also in a loop that never yields. */
  throwIfCancelled(this: void): void
}

export type Task = (input: never, context: TaskContext) => unknown
export type TaskTable = Record<string, () => Promise<Record<string, Task>>>

export interface TaskRequest {
  module: string
  name: string
  input: unknown
  platform: TaskContext['platform']
  /** Answers for the keychain, and takes progress. */
  parent: MessagePort
  /** Any message on it cancels the task. */
  cancellation: MessagePort
}

export function serveTasks(table: TaskTable): void {
  if (parentPort) answerCalls(parentPort, { run: (request: TaskRequest) => runTask(table, request) })
}

async function runTask(table: TaskTable, request: TaskRequest): Promise<unknown> {
  const { module, name, input, platform, parent, cancellation } = request
  const log = openLog(platform.home)
  const keychain: Keychain = {
    read: (...args) => call(parent, 'read', args),
    write: (...args) => call(parent, 'write', args),
    remove: (...args) => call(parent, 'remove', args),
  }
  let opening: ReturnType<TaskContext['openStore']> | undefined
  const context: TaskContext = {
    platform,
    log,
    keychain,
    openStore: () => (opening ??= openStoreAndVault(context)),
    onProgress: progressSender(parent),
    ...watchCancellation(cancellation),
  }
  try {
    const task = (await table[module]?.())?.[name]
    if (!task) throw new Error(`There is no task ${module}.${name}`)
    context.throwIfCancelled()
    return await task(input as never, context)
  } catch (error) {
    throw context.signal.aborted ? new ModelbayError('MODEL_CANCELLED') : error
  } finally {
    await (await opening?.catch(() => undefined))?.store.close()
    await log.flush()
  }
}

/** Loaded here, since the call log's tasks need neither. */
async function openStoreAndVault({ platform, log, keychain }: TaskContext): ReturnType<TaskContext['openStore']> {
  const [{ openStore }, { Vault }] = await Promise.all([
    import('#main/store/store.ts'),
    import('#main/secrets/vault.ts'),
  ])
  const store = await openStore(platform.home, log)
  return { store, vault: new Vault(store, platform, keychain) }
}

function progressSender(parent: MessagePort): TaskContext['onProgress'] {
  let sentAt = -Infinity
  return (progress) => {
    if (performance.now() - sentAt < PROGRESS_INTERVAL_MS) return
    sentAt = performance.now()
    // The task may end before the call is answered.
    call(parent, 'onProgress', [progress]).catch(() => {})
  }
}

function watchCancellation(port: MessagePort): Pick<TaskContext, 'signal' | 'throwIfCancelled'> {
  const controller = new AbortController()
  const cancel = (): void => controller.abort(new ModelbayError('MODEL_CANCELLED'))
  port.once('message', cancel)
  return {
    signal: controller.signal,
    throwIfCancelled() {
      if (receiveMessageOnPort(port)) cancel()
      controller.signal.throwIfAborted()
    },
  }
}
