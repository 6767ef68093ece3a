import { addAbortListener } from 'node:events'

/** Settles as `work` does, or rejects with the signal's reason at once, without waiting for work that ignores it. */
export function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const listener = addAbortListener(signal, () => reject(signal.reason))
    void work.then(resolve, reject).finally(() => listener[Symbol.dispose]())
  })
}
