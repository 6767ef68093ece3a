import type { Logger } from '#main/log/logger.ts'
import { CallLogFile } from './file.ts'
import type { Operation, OperationName, OperationResult } from './operations.ts'

type Runner = (operation: Operation, signal?: AbortSignal) => Promise<unknown>

/** Runs the operations of `operations.ts`: on this thread, which suits a short command, or on a worker thread. */
export class CallLogClient {
  readonly #file: CallLogFile
  #runner: Runner | undefined

  constructor(home: string, log: Logger) {
    this.#file = new CallLogFile(home, log)
  }

  /** From now on, `runner` is given the operations. */
  delegateTo(runner: Runner): void {
    this.#runner = runner
  }

  run<Name extends OperationName>(
    name: Name,
    input: Operation<Name>['input'],
    signal?: AbortSignal,
  ): Promise<OperationResult<Name>> {
    if (!this.#runner) return this.runHere(name, input, signal)
    return this.#runner({ name, input }, signal) as Promise<OperationResult<Name>>
  }

  /** For an operation too small to be worth starting the thread. */
  async runHere<Name extends OperationName>(
    name: Name,
    input: Operation<Name>['input'],
    signal?: AbortSignal,
  ): Promise<OperationResult<Name>> {
    const { perform } = await import('./operations.ts')
    return perform(this.#file, { name, input }, signal)
  }

  /** Changes when another process or thread writes to the call log. */
  version(): string | undefined {
    return this.#file.version()
  }

  close(): void {
    this.#file.close()
  }
}
