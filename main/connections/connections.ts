import type { Dispatcher } from '#main/client/dispatcher.ts'
import type { Changes } from '#main/events/changes.ts'
import type { Gateway } from '#main/gateway/gateway.ts'
import { hashOf, newSecret, type Tokens } from '#main/gateway/tokens.ts'
import type { Platform } from '#main/platform.ts'
import type { Vault } from '#main/secrets/vault.ts'
import type { Store } from '#main/store/store.ts'
import { allTokens } from '#main/store/tables/tokens.ts'
import type { TokenRow } from '#main/store/tables/token-schema.ts'
import { AGENT_IDS, type AgentId } from '#shared/agents.ts'
import type { ConnectionChange, ConnectionProblem, ConnectionView } from '#shared/connections.ts'
import { invalidInput, ModelbayError } from '#shared/errors.ts'
import { type Capacity, capacityOf } from '#shared/model-capacity.ts'
import { settingsSchema } from '#shared/settings.ts'
import { settingsFor, tokenSettingsFor } from './agent-settings.ts'
import { describeFiles } from './describe-change.ts'
import { isAnyWritten, missingFolders, readText, removeIfEmpty, replaceAll, type Edit } from './disk.ts'
import { apply, changedKeys, digestsOf, keptKeys, undo } from './edits.ts'
import { type Connection, Records } from './records.ts'
import { digestOf, type SettingsFile, type Text } from './settings-text.ts'

/** Agents write these themselves when the user picks another model, which leaves them connected. */
const MODEL_KEY = /model(\.name)?$/i

interface Parts {
  store: Store
  vault: Vault
  changes: Changes
  tokens: Tokens
  gateway: Gateway
  dispatcher: Dispatcher
  platform: Platform
}

interface DisconnectRequest {
  agent: AgentId
  revision?: string
}

interface ConnectRequest extends DisconnectRequest {
  workspace: string
  /** Moves the gateway to this port. */
  port?: number
}

interface Steps {
  previous: Connection | undefined
  edits: Edit[]
  /** Undefined where the previous token is reused. */
  makeToken: (() => Promise<unknown>) | undefined
}

/** How to take a connection out of the files as they are now. */
interface Removal extends Pick<ConnectionChange, 'kept' | 'is_original_lost'> {
  /** By path. */
  edits: Map<string, Edit>
}

/** Points agents' own settings at the gateway, and back. Without a `revision`, a change is only described. */
export class Connections {
  readonly #parts: Parts
  readonly #records: Records

  constructor(parts: Parts) {
    this.#parts = parts
    this.#records = new Records(parts.platform.home)
  }

  list(): Promise<ConnectionView[]> {
    return Promise.all(AGENT_IDS.map((agent) => this.#viewOf(agent)))
  }

  /** Connecting again brings the settings up to date, and keeps the token where that still works. */
  connect({ workspace, agent, revision, port: asked }: ConnectRequest): Promise<ConnectionChange> {
    return this.#records.locked(async () => {
      const { gateway, tokens, vault, platform } = this.#parts
      const capacity = await this.#capacity(workspace)
      const { port: present, enabled } = await gateway.state()
      const port = asked ?? present
      if (!settingsSchema.shape.gateway_port.safeParse(port).success) throw invalidInput('port', 'connect_port_invalid')
      const previous = await this.#records.read(agent)
      const { edits, is_original_lost } = await this.#removal(previous)
      const held = previous && (await this.#tokenOf(previous))
      const texts = [...edits.values()].map(({ before }) => before)
      const reused = held?.tenant_id === workspace && !hasExpired(held) ? secretIn(texts, held.hash) : undefined
      const token = reused ?? newSecret()
      const new_token = reused ? null : await this.#freeName(workspace, agent)

      const files = []
      for (const { values, ...file } of settingsFor(agent, platform.env, { port, token, ...capacity })) {
        const { before, after: original } = edits.get(file.path) ?? (await noEditOf(file))
        const { text, written } = apply(file, original, values)
        edits.set(file.path, { ...file, before, after: text })
        files.push({ written, original })
      }
      const change: ConnectionChange = {
        agent,
        files: await describeFiles([...edits.values()], token),
        kept: [],
        is_original_lost,
        new_token,
        revoked_token: reused ? null : (held?.name ?? null),
        turns_gateway_on: !enabled,
        moves_gateway_to: port === present ? null : port,
        revision: revisionOf(edits, [workspace, port, capacity, previous]),
      }
      if (!isApproved(change, revision)) return change

      const connection: Connection = {
        workspace,
        token_hash: hashOf(token),
        port,
        folders: [...files.flatMap(({ written }) => missingFolders(written.path)), ...(previous?.folders ?? [])],
        files: await Promise.all(
          files.map(async ({ written, original }) => ({
            ...written,
            sealed_original: original === null ? null : await vault.sealText(original),
          })),
        ),
      }
      const makeToken = new_token
        ? () => tokens.create(workspace, { name: new_token, ...tokenSettingsFor(agent) }, token)
        : undefined
      await this.#write(agent, connection, { previous, edits: [...edits.values()], makeToken })
      if (!enabled || port !== present) await gateway.configure({ enabled: true, port })
      this.#parts.changes.announce('gateway')
      return change
    })
  }

  disconnect({ agent, revision }: DisconnectRequest): Promise<ConnectionChange> {
    return this.#records.locked(async () => {
      const connection = await this.#records.read(agent)
      if (!connection) throw invalidInput('agent', 'connect_not_connected')
      const { edits, ...removal } = await this.#removal(connection)
      const change: ConnectionChange = {
        agent,
        files: await describeFiles([...edits.values()]),
        ...removal,
        new_token: null,
        revoked_token: (await this.#tokenOf(connection))?.name ?? null,
        turns_gateway_on: false,
        moves_gateway_to: null,
        revision: revisionOf(edits, connection),
      }
      if (isApproved(change, revision)) await this.#remove(agent, connection, edits)
      return change
    })
  }

  /** The record is written first, so that the change can be undone if the process is killed at any later step. */
  async #write(agent: AgentId, connection: Connection, { previous, edits, makeToken }: Steps): Promise<void> {
    const { tokens } = this.#parts
    await this.#records.save(agent, { ...connection, unfinished: { previous } })
    try {
      await makeToken?.()
      await replaceAll(edits)
    } catch (error) {
      // Where a file could not be put back either, the record must stay, since it holds the original.
      if (await isAnyWritten(edits)) throw error
      if (makeToken) await tokens.revokeHash(connection.token_hash)
      await removeIfEmpty(connection.folders)
      await this.#records.save(agent, previous)
      throw error
    }
    for (const { token_hash } of historyOf(previous)) {
      if (token_hash !== connection.token_hash) await tokens.revokeHash(token_hash)
    }
    await this.#records.save(agent, connection)
  }

  async #remove(agent: AgentId, connection: Connection, edits: Removal['edits']): Promise<void> {
    await this.#records.save(agent, { unfinished: {}, ...connection })
    try {
      await replaceAll([...edits.values()])
    } catch (error) {
      await this.#records.save(agent, connection)
      throw error
    }
    for (const { token_hash } of historyOf(connection)) await this.#parts.tokens.revokeHash(token_hash)
    await removeIfEmpty(connection.folders)
    await this.#records.save(agent, undefined)
    this.#parts.changes.announce('gateway')
  }

  async #removal(connection: Connection | undefined): Promise<Removal> {
    const removal: Removal = { edits: new Map(), kept: [], is_original_lost: false }
    for (const written of historyOf(connection).flatMap(({ files }) => files)) {
      const edit = removal.edits.get(written.path) ?? (await noEditOf(written))
      const original = await this.#open(written.sealed_original)
      removal.is_original_lost ||= original === undefined
      if (edit.after !== null) removal.kept.push(...keptKeys(written, edit.after).map((key) => key.join('.')))
      removal.edits.set(written.path, { ...edit, after: undo(written, edit.after, original) })
    }
    return removal
  }

  /** Undefined where the master key has been reset since. A keychain that is only locked is an error. */
  async #open(sealed: string | null): Promise<Text | undefined> {
    try {
      return sealed === null ? null : await this.#parts.vault.openText(sealed)
    } catch (error) {
      if (error instanceof ModelbayError && error.details.reason === 'credentials_damaged') return undefined
      throw error
    }
  }

  /**
   * Reads the record, and first undoes any change that a killed process left unfinished. If that fails, connecting or
   * disconnecting will say why.
   */
  async #readAndRecover(agent: AgentId): Promise<Connection | undefined> {
    const found = await this.#records.read(agent)
    if (!found?.unfinished) return found
    return this.#records.locked(async () => {
      const connection = await this.#records.read(agent)
      if (!connection?.unfinished) return connection
      return this.#removal(connection)
        .then(({ edits }) => this.#remove(agent, connection, edits))
        .then(
          () => undefined,
          () => connection,
        )
    })
  }

  async #viewOf(agent: AgentId): Promise<ConnectionView> {
    const connection = await this.#readAndRecover(agent)
    if (!connection) return { agent, connected: false, workspace: null, token: null, problem: null, files: [] }
    const token = await this.#tokenOf(connection)
    return {
      agent,
      connected: true,
      workspace: token?.tenant_id ?? connection.workspace,
      token: token?.name ?? null,
      problem: token && !hasExpired(token) ? await this.#problemOf(agent, connection, token) : 'token_gone',
      files: connection.files.map(({ path }) => path),
    }
  }

  async #problemOf(agent: AgentId, { files, port }: Connection, row: TokenRow): Promise<ConnectionProblem | null> {
    const token = await intactSecret(files, row.hash).catch(() => undefined)
    if (!token) return 'settings_changed'
    if (port !== (await this.#parts.gateway.state()).port) return 'port_changed'
    const capacity = await this.#capacity(row.tenant_id).catch(() => undefined)
    if (!capacity) return 'no_default'
    const wanted = settingsFor(agent, this.#parts.platform.env, { port, token, ...capacity })
    const isCurrent =
      digestOf(wanted.map(({ values }) => digestsOf(values))) === digestOf(files.map(({ keys }) => keys))
    return isCurrent ? null : 'outdated'
  }

  /** Throws where the workspace has no default in service, since the agent could then do nothing. */
  async #capacity(workspace: string): Promise<Capacity> {
    return capacityOf(await this.#parts.dispatcher.resolve({ workspace }, 'chat'))
  }

  async #tokenOf({ token_hash }: Connection): Promise<TokenRow | undefined> {
    return (await this.#parts.store.read(allTokens)).find(({ hash }) => hash === token_hash)
  }

  async #freeName(workspace: string, agent: AgentId): Promise<string> {
    const taken = new Set((await this.#parts.tokens.list(workspace)).map(({ name }) => name))
    let name: string = agent
    for (let count = 2; taken.has(name); count++) name = `${agent}-${count}`
    return name
  }
}

/** The connection, then any that it was replacing when its process was killed. */
function historyOf(connection: Connection | undefined): Connection[] {
  return connection ? [connection, ...historyOf(connection.unfinished?.previous)] : []
}

async function noEditOf({ path, format }: SettingsFile): Promise<Edit> {
  const text = await readText(path)
  return { path, format, before: text, after: text }
}

function hasExpired({ expires_at }: TokenRow): boolean {
  return expires_at !== null && Date.parse(expires_at) <= Date.now()
}

/** Finds the token in the agent's files, since Modelbay stores only its hash. */
function secretIn(texts: readonly Text[], hash: string): string | undefined {
  return texts.flatMap((text) => text?.match(/mb-[\w-]+/g) ?? []).find((secret) => hashOf(secret) === hash)
}

/** The token, if the files still lead to the gateway. */
async function intactSecret(files: Connection['files'], hash: string): Promise<string | undefined> {
  const texts = await Promise.all(files.map(({ path }) => readText(path)))
  const changed = files.flatMap((written, index) => changedKeys(written, texts[index] ?? null))
  return changed.every((key) => MODEL_KEY.test(key.join('.'))) ? secretIn(texts, hash) : undefined
}

function revisionOf(edits: Removal['edits'], otherInputs: unknown): string {
  return digestOf([[...edits.values()].map(({ path, before }) => [path, before]), otherInputs])
}

function isApproved(change: ConnectionChange, revision: string | undefined): boolean {
  if (revision !== undefined && revision !== change.revision) throw invalidInput(null, 'connect_preview_stale')
  return revision !== undefined
}
