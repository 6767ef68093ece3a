// A thread that tries a store's write lock every millisecond. Told to stop, it says for how long it was shut out.
import { parentPort, workerData } from 'node:worker_threads'
import Sqlite from 'better-sqlite3'
import { isBusy } from '#main/store/store-errors.ts'

const store = new Sqlite(workerData as string, { timeout: 0 })
let [longestMs, totalMs, stretchMs, triedAt] = [0, 0, 0, performance.now()]

const timer = setInterval(() => {
  const sinceLastTry = performance.now() - triedAt
  triedAt += sinceLastTry
  try {
    store.exec('BEGIN IMMEDIATE; COMMIT')
    stretchMs = 0
  } catch (error) {
    if (!isBusy(error)) throw error
    totalMs += sinceLastTry
    longestMs = Math.max(longestMs, (stretchMs += sinceLastTry))
  }
}, 1)

parentPort?.postMessage('ready')
parentPort?.once('message', () => {
  clearInterval(timer)
  store.close()
  parentPort?.postMessage({ longestMs, totalMs })
})
