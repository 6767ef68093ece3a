import { hash as digest, randomBytes } from 'node:crypto'
import type { Changes } from '#main/events/changes.ts'
import { recordRevocation } from '#main/store/backup/revocations.ts'
import type { Db } from '#main/store/schema.ts'
import type { Store } from '#main/store/store.ts'
import type { TargetId, TokenRow } from '#main/store/tables/token-schema.ts'
import {
  allowedBy,
  allTokens,
  deleteToken,
  insertToken,
  listTokens,
  mapsOf,
  originsOf,
  type StoredToken,
  updateToken,
} from '#main/store/tables/tokens.ts'
import { requireWorkspace } from '#main/store/tables/workspaces.ts'
import { invalidInput } from '#shared/errors.ts'
import type { TokenSettings, TokenView } from '#shared/gateway.ts'
import { matcherOf } from '#shared/name-maps.ts'
import { type CallRef, roleNamed } from '#shared/roles.ts'
import type { Meter } from './limits/meter.ts'
import type { Meters } from './limits/meters.ts'
import { ModelScope } from './limits/model-scope.ts'
import { TokenUses } from './token-uses.ts'

const MAX_NAME_LENGTH = 64
const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._-]*$/u

/** What a token allows. */
export interface Grant {
  /** Tells this token from every other, also from a later one of the same name. */
  id: string
  name: string
  workspace: string
  /** The first that matches a name answers for it. */
  maps: readonly { matches: (name: string) => boolean; ref: CallRef }[]
  /** Answers for names that the workspace does not know. */
  fallback: CallRef | undefined
  /** The web origins whose pages may use it. */
  origins: readonly string[]
  /** Unset where it may use every model. */
  scope?: ModelScope
  /** In milliseconds since 1970. */
  expires_at?: number
  meter: Meter
}

/**
 * An expired token is still found, so that the error can say that it has expired, and so that its calls in flight
 * finish.
 */
export type Authenticate = (secret: string) => Grant | undefined | Promise<Grant | undefined>

export function newSecret(): string {
  return `mb-${randomBytes(32).toString('base64url')}`
}

/** A secret is 256 random bits, so a fast hash without salt is enough. */
export function hashOf(secret: string): string {
  return digest('sha256', secret)
}

/** The named tokens that tools show to the gateway. */
export class Tokens {
  readonly #store: Store
  readonly #changes: Changes
  readonly #home: string
  readonly #uses: TokenUses
  /** Of the valid secrets that have been shown, since hashing is a fiftieth of a small request's work. */
  readonly #hashes = new Map<string, string>()
  #meters: Promise<Meters> | undefined
  #known: { version: string; grants: Map<string, Grant> } | undefined

  constructor(store: Store, changes: Changes, home: string) {
    this.#store = store
    this.#changes = changes
    this.#home = home
    this.#uses = new TokenUses(store, changes)
  }

  readonly authenticate: Authenticate = (secret) => {
    const grants = this.#grants()
    return grants instanceof Map ? this.#admit(grants, secret) : grants.then((read) => this.#admit(read, secret))
  }

  /** Whether any token, in any workspace, names this web origin. */
  readonly namesOrigin = async (origin: string): Promise<boolean> =>
    [...(await this.#grants()).values()].some(({ origins }) => origins.includes(origin))

  /** Loaded on first use, since most commands have nothing to do with tokens. */
  readonly meters = (): Promise<Meters> =>
    (this.#meters ??= import('./limits/meters.ts').then(
      ({ Meters }) => new Meters(this.#store, this.#changes, this.#home),
    ))

  async list(workspace: string): Promise<TokenView[]> {
    const tokens = await this.#store.read((db) => requireWorkspace(db, workspace).then(() => listTokens(db, workspace)))
    return Promise.all(tokens.map((token) => this.#viewOf(token)))
  }

  async create(
    workspace: string,
    input: TokenSettings & { name: string },
    token = newSecret(),
  ): Promise<TokenView & { token: string }> {
    const { readSettings } = await import('./token-settings.ts')
    const name = tidy(input.name)
    if (name.length > MAX_NAME_LENGTH || !NAME.test(name)) {
      throw invalidInput('name', 'token_name_invalid', { max: MAX_NAME_LENGTH })
    }
    const created = await this.#store.write(async (db) => {
      if (await findToken(db, workspace, name)) throw invalidInput('name', 'token_name_taken')
      const columns = await readSettings(db, workspace, input)
      return insertToken(db, { hash: hashOf(token), tenant_id: workspace, name, ...columns })
    })
    this.#changes.announce('gateway')
    return { ...(await this.#viewOf(created)), token }
  }

  /** What `settings` leaves out stays as it is. */
  async edit(workspace: string, name: string, settings: TokenSettings): Promise<TokenView> {
    const { readSettings } = await import('./token-settings.ts')
    const edited = await this.#store.write(async (db) => {
      const token = await requireToken(db, workspace, name)
      return updateToken(db, workspace, token, await readSettings(db, workspace, settings, token.budget))
    })
    this.#changes.announce('gateway')
    return this.#viewOf(edited)
  }

  /** Gives the token as it last was. Its name is free again. */
  async revoke(workspace: string, name: string): Promise<TokenView> {
    const token = await this.#store.read((db) => requireToken(db, workspace, name))
    await this.revokeHash(token.hash)
    return this.#viewOf(token)
  }

  /** Also for a token that the store no longer has, and that a backup could bring back. */
  async revokeHash(hash: string): Promise<void> {
    await recordRevocation(this.#home, hash)
    await this.#store.write((db) => deleteToken(db, hash))
    this.#changes.announce('gateway')
  }

  async close(): Promise<void> {
    await Promise.all([this.#uses.close(), this.#meters?.then((meters) => meters.close())])
  }

  /** By id. Reads the store only after something in it has changed, in whichever process. */
  #grants(): Map<string, Grant> | Promise<Map<string, Grant>> {
    const version = this.#store.version()
    return this.#known?.version === version ? this.#known.grants : this.#readGrants(version)
  }

  async #readGrants(version: string): Promise<Map<string, Grant>> {
    const meters = await this.meters()
    const grants = await this.#store.read(async (db) =>
      Promise.all((await allTokens(db)).map((row) => grantOf(db, row, meters.forToken(row)))),
    )
    this.#hashes.clear()
    this.#known = { version, grants: new Map(grants.map((grant) => [grant.id, grant])) }
    return this.#known.grants
  }

  #admit(grants: Map<string, Grant>, secret: string): Grant | undefined {
    const grant = grants.get(this.#hashes.get(secret) ?? hashOf(secret))
    if (!grant) return undefined
    this.#hashes.set(secret, grant.id)
    this.#uses.note(grant.id)
    return grant
  }

  async #viewOf({ hash, ...token }: StoredToken): Promise<TokenView> {
    const expired = token.expires_at !== null && Date.parse(token.expires_at) <= Date.now()
    return { ...token, expired, spend: (await this.meters()).spendOf(hash) }
  }
}

async function findToken(db: Db, workspace: string, name: string): Promise<StoredToken | undefined> {
  await requireWorkspace(db, workspace)
  return (await listTokens(db, workspace, name))[0]
}

async function requireToken(db: Db, workspace: string, name: string): Promise<StoredToken> {
  const token = await findToken(db, workspace, tidy(name))
  if (!token) throw invalidInput('name', 'token_unknown')
  return token
}

async function grantOf(db: Db, row: TokenRow, meter: Meter): Promise<Grant> {
  const fallback = row.fallback_model_id ?? row.fallback_route_id ?? row.fallback_role
  const listed = await allowedBy(db, row)
  return {
    id: row.hash,
    name: row.name,
    workspace: row.tenant_id,
    maps: (await mapsOf(db, row)).map(({ pattern, id }) => ({ matches: matcherOf(pattern), ref: refTo(id) })),
    fallback: fallback === null ? undefined : refTo(fallback),
    origins: originsOf(row),
    scope: listed ? await ModelScope.read(db, row.tenant_id, listed) : undefined,
    expires_at: row.expires_at === null ? undefined : Date.parse(row.expires_at),
    meter,
  }
}

function refTo(id: TargetId): CallRef {
  const role = roleNamed(id)
  return role ? { role } : { id }
}

function tidy(name: string): string {
  return name.trim().normalize()
}
