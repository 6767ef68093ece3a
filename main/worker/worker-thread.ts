import { MessageChannel, Worker } from 'node:worker_threads'
import { Timeout } from '#main/events/clock.ts'
import type { Platform } from '#main/platform.ts'
import { type Keychain, keychainOf } from '#main/secrets/keychain.ts'
import type { Progress } from '#shared/backups.ts'
import { ModelbayError } from '#shared/errors.ts'
import { ENTRY_PATH } from './entry-path.ts'
import { answerCalls, call, Disconnected } from './rpc.ts'
import type { TaskRequest, TaskTable } from './serve-tasks.ts'
import type { Tasks } from './tasks.ts'

const IDLE_MS = 10_000
const MEMORY_CHECK_MS = 20
/** Left alone, V8 lets a busy thread's short-lived objects take over 100 MB. The heap as a whole has no such limit. */
const YOUNG_GENERATION_MB = 12

type TasksIn<Table extends TaskTable, Module extends keyof Table> = Awaited<ReturnType<Table[Module]>>
export type InputOf<Task> = Task extends (input: infer Input, context: never) => unknown ? Input : never
export type ResultOf<Task> = Task extends (...args: never[]) => infer Result ? Awaited<Result> : never

export interface RunOptions {
  /** Asks the task to stop. It then fails with `MODEL_CANCELLED`, unless it is past stopping and finishes. */
  signal?: AbortSignal
  onProgress?: (progress: Progress) => void
}

export class LimitExceeded extends Error {
  readonly limit: 'time' | 'memory'

  constructor(limit: LimitExceeded['limit']) {
    super(`The task passed its ${limit} limit`)
    this.limit = limit
  }
}

interface Thread {
  worker: Worker
  /** Resolves when the thread has ended, to the error that ended it, if any. */
  ended: Promise<unknown>
}

/**
 * Runs the tasks of `tasks.ts` away from the thread that serves streams. The thread starts with the first task, and
 * ends when it has been idle for a while, which gives its memory back. Tasks that overlap share it.
 */
export class WorkerThread<Table extends TaskTable = Tasks> {
  readonly #platform: Platform
  readonly #keychainForTask: () => Keychain
  readonly #entry: string
  readonly #idleMs: number
  readonly #running = new Map<Promise<unknown>, () => void>()
  #thread: Thread | undefined
  #idleTimer: NodeJS.Timeout | undefined

  constructor(
    platform: Platform,
    keychainForTask = (): Keychain => keychainOf(platform),
    entry = ENTRY_PATH,
    idleMs = IDLE_MS,
  ) {
    this.#platform = platform
    this.#keychainForTask = keychainForTask
    this.#entry = entry
    this.#idleMs = idleMs
  }

  async run<Module extends keyof Table & string, Name extends keyof TasksIn<Table, Module> & string>(
    module: Module,
    name: Name,
    input: InputOf<TasksIn<Table, Module>[Name]>,
    { signal, onProgress = () => {} }: RunOptions = {},
  ): Promise<ResultOf<TasksIn<Table, Module>[Name]>> {
    if (signal?.aborted) throw new ModelbayError('MODEL_CANCELLED')
    clearTimeout(this.#idleTimer)
    const { worker, ended } = (this.#thread ??= this.#start())
    worker.ref()
    const [parent, cancellation] = [new MessageChannel(), new MessageChannel()]
    answerCalls(parent.port1, { ...this.#keychainForTask(), onProgress })
    const cancel = (): void => cancellation.port1.postMessage('cancel')
    signal?.addEventListener('abort', cancel)

    const { version, home, env } = this.#platform
    const ports = { parent: parent.port2, cancellation: cancellation.port2 }
    const request: TaskRequest = { module, name, input, platform: { version, home, env: { ...env } }, ...ports }
    const running = call<ResultOf<TasksIn<Table, Module>[Name]>>(worker, 'run', [request], Object.values(ports))
    this.#running.set(running, cancel)
    try {
      return await running
    } catch (error) {
      if (!(error instanceof Disconnected)) throw error
      throw new ModelbayError('INTERNAL_ERROR', { reason: 'worker_crashed' }, { cause: await ended })
    } finally {
      signal?.removeEventListener('abort', cancel)
      for (const { port1 } of [parent, cancellation]) port1.close()
      this.#running.delete(running)
      if (this.#running.size === 0) this.#stopWhenIdle()
    }
  }

  /**
   * Runs a task that cannot be trusted to stop on a thread of its own, which is ended at once on a cancellation or past
   * a limit. Node's own limits for a thread leave buffers out, so its memory is watched from here.
   */
  async runAlone<Module extends keyof Table & string, Name extends keyof TasksIn<Table, Module> & string>(
    module: Module,
    name: Name,
    input: InputOf<TasksIn<Table, Module>[Name]>,
    limits: { time_ms: number; memory_mib: number },
    signal?: AbortSignal,
  ): Promise<ResultOf<TasksIn<Table, Module>[Name]>> {
    const own = new WorkerThread<Table>(this.#platform, this.#keychainForTask, this.#entry)
    const rssBefore = process.memoryUsage.rss()
    const { promise: stopped, reject: stop } = Promise.withResolvers<never>()
    const timeout = new Timeout(limits.time_ms, () => stop(new LimitExceeded('time')))
    const watch = setInterval(() => {
      if (signal?.aborted) stop(new ModelbayError('MODEL_CANCELLED'))
      const check = (bytes: number): void => {
        if (bytes > limits.memory_mib * 2 ** 20) stop(new LimitExceeded('memory'))
      }
      check(process.memoryUsage.rss() - rssBefore)
      // The process may reuse memory that an earlier task has left it, and then does not grow. Node has this from 22.16.
      own.#thread?.worker.getHeapStatistics?.().then(
        (heap) => check(heap.total_heap_size + heap.external_memory),
        () => {},
      )
    }, MEMORY_CHECK_MS)
    const running = own.run(module, name, input, { signal })
    try {
      return await Promise.race([running, stopped])
    } finally {
      timeout.cancel()
      clearInterval(watch)
      await own.#stop()
    }
  }

  /** Cancels the tasks that are running, waits for them, and ends the thread. */
  async close(): Promise<void> {
    for (const cancel of this.#running.values()) cancel()
    await Promise.allSettled(this.#running.keys())
    await this.#stop()
  }

  #start(): Thread {
    const worker = new Worker(this.#entry, { resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB } })
    let failure: unknown
    worker.on('error', (error) => void (failure = error))
    const ended = new Promise((resolve) =>
      worker.once('exit', () => {
        if (this.#thread?.worker === worker) this.#thread = undefined
        resolve(failure)
      }),
    )
    return { worker, ended }
  }

  #stopWhenIdle(): void {
    this.#thread?.worker.unref()
    clearTimeout(this.#idleTimer)
    this.#idleTimer = setTimeout(() => void this.#stop(), this.#idleMs).unref()
  }

  async #stop(): Promise<void> {
    clearTimeout(this.#idleTimer)
    const thread = this.#thread
    this.#thread = undefined
    await thread?.worker.terminate()
  }
}
