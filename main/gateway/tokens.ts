import { hash as digest, randomBytes } from 'node:crypto'
import type { Changes } from '#main/events/changes.ts'
import { findModel } from '#main/store/tables/model-configs.ts'
import { recordRevocation } from '#main/store/backup/revocations.ts'
import { findRoute } from '#main/store/tables/routes.ts'
import type { Db } from '#main/store/schema.ts'
import type { TokenRow } from '#main/store/tables/token-schema.ts'
import type { Store } from '#main/store/store.ts'
import { allTokens, deleteToken, insertToken, listTokens, originsOf } from '#main/store/tables/tokens.ts'
import { requireWorkspace } from '#main/store/tables/workspaces.ts'
import { type ErrorInfo, type ErrorReason, invalidInput, ModelbayError } from '#shared/errors.ts'
import type { TokenView } from '#shared/gateway.ts'
import type { ModelRef } from '#shared/models.ts'
import { normalOrigin } from './origins.ts'
import { TokenUses } from './token-uses.ts'

const MAX_NAME_LENGTH = 64
const MAX_ORIGINS = 32
const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._-]*$/u

/** What a token allows. */
export interface Grant {
  /** Tells this token from every other, also from a later one of the same name. */
  id: string
  name: string
  workspace: string
  /** Answers for names that the workspace does not know. */
  fallback: ModelRef | undefined
  /** The web origins whose pages may use it. */
  origins: readonly string[]
}

export interface NewToken {
  name: string
  fallback?: string
  origins?: readonly string[]
}

export type Authenticate = (secret: string) => Grant | undefined | Promise<Grant | undefined>

type Fallback = Pick<TokenRow, 'fallback_model_id' | 'fallback_route_id'>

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

  list(workspace: string): Promise<TokenView[]> {
    return this.#store.read(async (db) => {
      await requireWorkspace(db, workspace)
      return (await listTokens(db, workspace)).map(viewOf)
    })
  }

  async create(workspace: string, input: NewToken): Promise<TokenView & { token: string }> {
    const name = tidy(input.name)
    if (name.length > MAX_NAME_LENGTH || !NAME.test(name)) throw refusal('token_name_invalid', { max: MAX_NAME_LENGTH })
    const origins = [...new Set(input.origins?.map(normalOrigin))]
    if (origins.length > MAX_ORIGINS) throw invalidInput('origins', 'origins_too_many', { max: MAX_ORIGINS })
    const token = newSecret()
    const fallback = input.fallback?.normalize() ?? null
    const view = { name, fallback, origins, created_at: new Date().toISOString(), last_used_at: null }
    await this.#store.write(async (db) => {
      if (await findToken(db, workspace, name)) throw refusal('token_name_taken')
      const row = {
        hash: hashOf(token),
        tenant_id: workspace,
        name,
        created_at: view.created_at,
        last_used_at: null,
        origins_json: JSON.stringify(origins),
      }
      await insertToken(db, { ...row, ...(await findFallback(db, workspace, fallback)) }, view)
    })
    this.#changes.announce('gateway')
    return { ...view, token }
  }

  /** Gives the token as it last was. Its name is free again. */
  async revoke(workspace: string, name: string): Promise<TokenView> {
    const token = await this.#store.read((db) => findToken(db, workspace, tidy(name)))
    if (!token) throw refusal('token_unknown')
    await recordRevocation(this.#home, token.hash)
    await this.#store.write((db) => deleteToken(db, token.hash))
    this.#changes.announce('gateway')
    return viewOf(token)
  }

  close(): Promise<void> {
    return this.#uses.close()
  }

  /** By id. Reads the store only after something in it has changed, in whichever process. */
  #grants(): Map<string, Grant> | Promise<Map<string, Grant>> {
    const version = this.#store.version()
    if (this.#known?.version === version) return this.#known.grants
    return this.#store.read(allTokens).then((rows) => {
      this.#known = { version, grants: new Map(rows.map((row) => [row.hash, grantOf(row)])) }
      return this.#known.grants
    })
  }

  #admit(grants: Map<string, Grant>, secret: string): Grant | undefined {
    const hash = hashOf(secret)
    const grant = grants.get(hash)
    if (grant) this.#uses.note(hash)
    return grant
  }
}

async function findToken(db: Db, workspace: string, name: string): Promise<(TokenView & { hash: string }) | undefined> {
  await requireWorkspace(db, workspace)
  return (await listTokens(db, workspace)).find((token) => token.name === name)
}

async function findFallback(db: Db, workspace: string, name: string | null): Promise<Fallback> {
  if (name === null) return { fallback_model_id: null, fallback_route_id: null }
  const model = await findModel(db, workspace, { name })
  const route = await findRoute(db, workspace, { name })
  if (!model && !route) {
    throw new ModelbayError('MODEL_CONFIG_NOT_FOUND', { field: 'fallback', reason: 'token_fallback_unknown' })
  }
  return { fallback_model_id: model?.id ?? null, fallback_route_id: route?.id ?? null }
}

function grantOf(row: TokenRow): Grant {
  const fallback = row.fallback_model_id ?? row.fallback_route_id
  return {
    id: row.hash,
    name: row.name,
    workspace: row.tenant_id,
    fallback: fallback === null ? undefined : { id: fallback },
    origins: originsOf(row),
  }
}

function viewOf({ name, fallback, origins, created_at, last_used_at }: TokenView): TokenView {
  return { name, fallback, origins, created_at, last_used_at }
}

function tidy(name: string): string {
  return name.trim().normalize()
}

function refusal(reason: ErrorReason, params: ErrorInfo['params'] = {}): ModelbayError {
  return new ModelbayError('INPUT_INVALID', { field: 'name', reason, params })
}
