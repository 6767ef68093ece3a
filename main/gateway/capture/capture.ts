import { existsSync } from 'node:fs'
import type { IncomingMessage, ServerResponse } from 'node:http'
import { join } from 'node:path'
import type { Changes } from '#main/events/changes.ts'
import type { Logger } from '#main/log/logger.ts'
import type { Platform } from '#main/platform.ts'
import type { Playground } from '#main/playground/playground.ts'
import type { Vault } from '#main/secrets/vault.ts'
import { HOUR } from '#main/store/call-log/spans.ts'
import { CAPTURES_FILE } from '#main/store/captures/types.ts'
import { type CaptureSwitch, changeSwitches, readSwitches } from '#main/store/captures/switches.ts'
import type { Store } from '#main/store/store.ts'
import { listTokens } from '#main/store/tables/tokens.ts'
import { requireWorkspace } from '#main/store/tables/workspaces.ts'
import { WorkerThread } from '#main/worker/worker-thread.ts'
import { CAPTURE_HOURS, type CaptureState, type CaptureView } from '#shared/capture.ts'
import { invalidInput } from '#shared/errors.ts'
import type { HttpWriter } from '../response-writer.ts'
import type { Grant } from '../tokens.ts'
import { CallCapture, type RawCall, type Quota } from './call-capture.ts'

/** For all the bodies that are not yet stored. Past it they are cut. */
const MEMORY_BYTES = 128 * 2 ** 20
/** When the disk cannot keep up with a flood, further calls are not captured. */
const MAX_WAITING = 1000
/** An agent's turns can be minutes apart. */
const THREAD_IDLE_MS = 600_000
const ANNOUNCE_MS = 500

interface CaptureParts {
  store: Store
  vault: Vault
  changes: Changes
  playground: Playground
  platform: Platform
  log: Logger
}

interface ArrivingCall {
  writer: HttpWriter
  grant: Grant
  api_protocol: string
  request: IncomingMessage
  response: ServerResponse
}

/** Keeps the bodies of gateway calls while it is on. Hiding keys, encrypting and SQL run on a thread of their own. */
export class Capture {
  readonly #parts: CaptureParts
  readonly #worker: WorkerThread
  readonly #memory: Quota = { free: MEMORY_BYTES }
  #known: { version: string; switches: Map<string, CaptureSwitch> } | undefined
  /** One at a time, so that no turn of the event loop hands over more than one call. */
  #writes: Promise<void> = Promise.resolve()
  #waiting = 0
  #announcement: NodeJS.Timeout | undefined

  constructor(parts: CaptureParts) {
    this.#parts = parts
    this.#worker = new WorkerThread(parts.platform, undefined, undefined, THREAD_IDLE_MS)
  }

  /** Asked of every call. It reads nothing unless the store has changed, in whichever process. */
  isOnFor({ workspace, name }: Grant): boolean {
    const on = this.#switches().get(workspace)
    return on !== undefined && on.until > Date.now() && (on.token ?? name) === name && this.#waiting < MAX_WAITING
  }

  /** The call is stored when its response closes, unless capture has been turned off by then. */
  begin({ writer, grant, api_protocol, request, response }: ArrivingCall): CallCapture {
    const capture = new CallCapture(api_protocol, request, this.#memory)
    writer.onSent = capture.onReply
    const { workspace, id: token_id } = grant
    const row = { workspace, token_id, started_at: Date.now() }
    const store = async (call_id: string, call: RawCall): Promise<void> => {
      await this.#worker.run('capture', 'keep', { ...row, call_id, key: await this.#key(), call })
      this.#announceSoon()
    }
    response.once('close', () => {
      const call = capture.take(response)
      const call_id = writer.call?.id
      if (call_id === undefined || !this.#isSwitchedOn(workspace)) return capture.release()
      this.#waiting++
      this.#writes = this.#writes
        .then(() => store(call_id, call))
        .catch((error: unknown) => this.#parts.log.warn({ error }, 'A captured call could not be stored'))
        .finally(() => {
          this.#waiting--
          capture.release()
        })
    })
    return capture
  }

  async state(workspace: string): Promise<CaptureState> {
    await this.#parts.store.read((db) => requireWorkspace(db, workspace))
    const calls = this.#hasFile() ? await this.#worker.run('capture', 'count', workspace) : 0
    const on = this.#switches().get(workspace)
    return on && on.until > Date.now()
      ? { on: true, until: new Date(on.until).toISOString(), token: on.token, calls }
      : { on: false, until: null, token: null, calls }
  }

  /** Replaces the workspace's earlier choice. */
  async turnOn(workspace: string, choice: { for_ms?: number; token?: string } = {}): Promise<CaptureState> {
    const { for_ms = CAPTURE_HOURS.usual * HOUR } = choice
    if (!(for_ms > 0 && for_ms <= CAPTURE_HOURS.max * HOUR)) {
      throw invalidInput('for', 'capture_time_invalid', { max: CAPTURE_HOURS.max })
    }
    const token = choice.token?.trim().normalize() ?? null
    const tokens = await this.#parts.store.read((db) =>
      requireWorkspace(db, workspace).then(() => listTokens(db, workspace)),
    )
    if (token !== null && !tokens.some(({ name }) => name === token)) throw invalidInput('token', 'token_unknown')
    // Without the master key nothing could be kept, and this is the moment to say so.
    await this.#key()
    await this.#change((switches) => switches.set(workspace, { until: Date.now() + for_ms, token }))
    return this.state(workspace)
  }

  async turnOff(workspace: string): Promise<CaptureState> {
    await this.#change((switches) => switches.delete(workspace))
    return this.state(workspace)
  }

  /** Deletes the workspace's captured calls. Capture stays as it is. */
  async clear(workspace: string): Promise<{ deleted: number }> {
    await this.#parts.store.read((db) => requireWorkspace(db, workspace))
    return { deleted: await this.#delete(workspace) }
  }

  /** For a workspace that has been removed. */
  async forget(workspace: string): Promise<void> {
    if (this.#switches().has(workspace)) await this.#change((switches) => switches.delete(workspace))
    await this.#delete(workspace)
  }

  async read(workspace: string, call_id: string): Promise<CaptureView | null> {
    await this.#writes
    // The master key is asked for only where it is needed, since a keychain may be locked.
    const isKept = this.#hasFile() && (await this.#worker.run('capture', 'has', { workspace, call_id }))
    return isKept ? this.#worker.run('capture', 'read', { workspace, call_id, key: await this.#key() }) : null
  }

  async replay(workspace: string, call_id: string, model: string): Promise<{ id: string }> {
    const outgoing = await this.#worker.run('capture', 'replay', { workspace, call_id, model, key: await this.#key() })
    if (!outgoing) throw invalidInput('call_id', 'capture_unknown')
    return this.#parts.playground.send({ ...outgoing, workspace })
  }

  async close(): Promise<void> {
    await this.#writes
    clearTimeout(this.#announcement)
    await this.#worker.close()
  }

  #switches(): Map<string, CaptureSwitch> {
    const version = this.#parts.store.version()
    if (this.#known?.version !== version) this.#known = { version, switches: readSwitches(this.#parts.platform.home) }
    return this.#known.switches
  }

  /** Reads the file itself, since the store may be closing. A call that began in time is kept even if it ends late. */
  #isSwitchedOn(workspace: string): boolean {
    return readSwitches(this.#parts.platform.home).has(workspace)
  }

  async #change(change: (switches: Map<string, CaptureSwitch>) => void): Promise<void> {
    await changeSwitches(this.#parts.store, this.#parts.platform.home, change)
    this.#parts.changes.announce('activity')
  }

  async #delete(workspace: string): Promise<number> {
    await this.#writes
    const deleted = this.#hasFile() ? await this.#worker.run('capture', 'clear', workspace) : 0
    // Windows of other processes may be showing what has gone.
    if (deleted > 0) await this.#change(() => {})
    return deleted
  }

  #announceSoon(): void {
    this.#announcement ??= setTimeout(() => {
      this.#announcement = undefined
      this.#parts.changes.announce('activity')
    }, ANNOUNCE_MS).unref()
  }

  #hasFile(): boolean {
    return existsSync(join(this.#parts.platform.home, CAPTURES_FILE))
  }

  #key(): Promise<Buffer> {
    return this.#parts.vault.keyFor('captured calls')
  }
}
