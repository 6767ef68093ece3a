import type { Logger } from '#main/log/logger.ts'
import type { Platform } from '#main/platform.ts'
import type { Vault } from '#main/secrets/vault.ts'
import { KeptTurns, type SealedTurn } from '#main/store/kept-turns.ts'
import { parseExactJson } from '#shared/json.ts'
import type { AssistantBlock, Message } from '#shared/neutral.ts'
import { isMinted, mintId, shortenIds } from './call-ids.ts'
import { type KeptTurn, restoreHistory, turnToKeep } from './kept-turn.ts'
import { type Recent, RecentTurns } from './recent-turns.ts'
import { sweepKeptTurns } from './sweep.ts'

const HOUR_MS = 3_600_000
const KEPT_FOR_MS = 7 * 24 * HOUR_MS
const NOTHING_KEPT: Recent = { size: 0, expires_at: Infinity }

const keyOf = (workspace: string, id: string): string => `${id} ${workspace}`

interface ContinuityParts {
  vault: Vault
  platform: Pick<Platform, 'home'>
  log: Logger
}

/**
 * Preserves reasoning and signatures across a tool loop, for clients that have no field for them. They are stored under
 * the turn's tool-call ids, which every client sends back.
 */
export class Continuity {
  readonly mintId = mintId
  readonly shortenIds = shortenIds

  readonly #vault: Vault
  readonly #log: Logger
  readonly #file: KeptTurns
  readonly #recent = new RecentTurns()
  readonly #stopSweeping: () => void
  #isClosed = false

  constructor({ vault, platform, log }: ContinuityParts) {
    this.#vault = vault
    this.#log = log
    this.#file = new KeptTurns(platform.home)
    this.#stopSweeping = sweepKeptTurns(platform.home, log)
  }

  /** `minted` has the client's id for each call in `content`. Never rejects: the reply is good without it. */
  remember(workspace: string, content: AssistantBlock[], minted: string[]): Promise<void> | undefined {
    const turn = turnToKeep(content, minted)
    return turn && this.#keep(workspace, turn).catch((error) => this.#log.warn({ error }, 'A turn could not be kept'))
  }

  /** Restores the stored turns in a history. Returns a promise only if a turn has to be decrypted. */
  restore(workspace: string, messages: Message[]): Message[] | Promise<Message[]> {
    const ids = mintedIdsIn(messages)
    if (ids.length === 0) return messages
    const now = Date.now()
    const kept = new Map<string, KeptTurn>()
    const toOpen = new Map<string, SealedTurn>()
    for (const id of ids) {
      const key = keyOf(workspace, id)
      const recent = this.#recent.get(key)
      if (recent?.turn && recent.expires_at > now) kept.set(id, recent.turn)
      const found = recent ? undefined : this.#find(key)
      if (found) toOpen.set(id, found)
    }
    if (toOpen.size === 0) return restoreHistory(messages, kept)
    return this.#openInto(kept, workspace, toOpen).then(() => restoreHistory(messages, kept))
  }

  close(): void {
    this.#isClosed = true
    this.#stopSweeping()
    this.#file.close()
  }

  async #keep(workspace: string, turn: KeptTurn): Promise<void> {
    const text = JSON.stringify(turn)
    const expires_at = Date.now() + KEPT_FOR_MS
    this.#hold(workspace, turn, text.length, expires_at)
    const sealed = await this.#vault.sealText(text)
    const keys = turn.minted.map((id) => keyOf(workspace, id))
    if (sealed !== null && !this.#isClosed) this.#file.add(keys, { sealed, expires_at })
  }

  #hold(workspace: string, turn: KeptTurn, size: number, expires_at: number): void {
    const recent = { turn, size: size / turn.minted.length, expires_at }
    for (const id of turn.minted) this.#recent.set(keyOf(workspace, id), recent)
  }

  #find(key: string): SealedTurn | undefined {
    if (this.#isClosed) return undefined
    try {
      const found = this.#file.find(key)
      if (!found) this.#recent.set(key, NOTHING_KEPT)
      return found
    } catch (error) {
      this.#log.warn({ error }, 'A kept turn could not be read')
      return undefined
    }
  }

  async #openInto(kept: Map<string, KeptTurn>, workspace: string, toOpen: Map<string, SealedTurn>): Promise<void> {
    let error: unknown
    for (const [id, { sealed, expires_at }] of toOpen) {
      if (kept.has(id)) continue
      try {
        const text = await this.#vault.openText(sealed)
        const turn = parseExactJson(text) as KeptTurn
        this.#hold(workspace, turn, text.length, expires_at)
        for (const sibling of turn.minted) kept.set(sibling, turn)
      } catch (cause) {
        error = cause
      }
    }
    if (error) this.#log.warn({ error }, 'A kept turn could not be unsealed')
  }
}

function mintedIdsIn(messages: readonly Message[]): string[] {
  const ids: string[] = []
  for (const { content } of messages) {
    for (const block of content) if (block.type === 'tool_call' && isMinted(block.id)) ids.push(block.id)
  }
  return ids
}
