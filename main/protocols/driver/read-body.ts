import type { Readable } from 'node:stream'
import { StringDecoder } from 'node:string_decoder'
import { ModelbayError } from '#shared/errors.ts'
import { MAX_REPLY_BYTES } from '../reading/body-parser.ts'
import type { BodyConsumer } from '../reading/reply-reader.ts'
import type { Watchdog } from './watchdog.ts'

/** How long to wait for the body to end after its end marker, so that the connection can be reused. */
const DRAIN_MS = 500

/** Called after each chunk. Reading pauses until the returned promise, if any, settles. */
export type Backpressure = () => Promise<unknown> | undefined

/** Feeds a body to its consumer until one of them ends. On every path the body is finished or destroyed. */
export function readBody(
  body: Readable,
  consumer: BodyConsumer,
  watchdog: Watchdog,
  backpressure?: Backpressure,
): Promise<void> {
  return new Promise((resolve, reject) => {
    const decoder = new StringDecoder()
    let bytes = 0
    let settled = false

    function settle(outcome: () => void): void {
      if (settled) return
      settled = true
      try {
        resolve(outcome())
      } catch (error) {
        body.destroy()
        reject(error)
      }
    }

    function read(chunk: Buffer): void {
      bytes += chunk.length
      if (bytes > MAX_REPLY_BYTES) throw new ModelbayError('MODEL_INVALID_RESPONSE', { reason: 'reply_too_large' })
      const before = consumer.progress
      consumer.feed(decoder.write(chunk))
      watchdog.onChunk(consumer.progress > before, consumer.state === 'complete')
      if (consumer.state === 'closed') return settle(drain)
      const held = backpressure?.()
      if (held) void hold(held)
    }

    async function hold(until: Promise<unknown>): Promise<void> {
      body.pause()
      watchdog.paused = true
      await until
      watchdog.paused = false
      body.resume()
    }

    function drain(): void {
      consumer.end(false)
      const timer = setTimeout(() => body.destroy(), DRAIN_MS).unref()
      body.once('close', () => clearTimeout(timer))
    }

    function onBroken(error: Error): void {
      if (error instanceof ModelbayError && error.details.reason === 'reply_too_large') throw error
      const reason = watchdog.signal.reason as ModelbayError | undefined
      // A reply that has its stop reason is whole, whatever then happens to the connection.
      if (reason && (reason.code === 'MODEL_CANCELLED' || consumer.state === 'open')) throw reason
      consumer.end(true)
    }

    body.on('data', (chunk: Buffer) => {
      try {
        if (!settled) read(chunk)
      } catch (error) {
        settle(() => {
          throw error
        })
      }
    })
    body.on('end', () => settle(() => consumer.end(false)))
    body.on('error', (error) => settle(() => onBroken(error)))
  })
}
