import { z } from 'zod'
import type { Changes } from '#main/events/changes.ts'
import { parseBypassList } from '#main/net/bypass.ts'
import type { NetworkPolicy } from '#main/net/policy.ts'
import { parseProxy, type ProxyCredentials } from '#main/net/proxy.ts'
import type { Vault } from '#main/secrets/vault.ts'
import type { Db } from '#main/store/schema.ts'
import { readSettings, saveSetting } from '#main/store/tables/settings.ts'
import type { Store } from '#main/store/store.ts'
import { invalidInput } from '#shared/errors.ts'
import { networkChoicesSchema, networkPatchSchema, type NetworkView } from '#shared/network.ts'
import { readCaFile } from './ca-file.ts'
import { invalidSetting } from './settings.ts'

const savedSchema = networkChoicesSchema.extend({
  sealed_credentials: z.string().nullable(),
  /** A copy, so that moving the file breaks no endpoint. */
  certificates: z.array(z.string()),
})

type Saved = z.infer<typeof savedSchema>

const DEFAULTS: Saved = {
  proxy_mode: 'system',
  proxy_url: '',
  proxy_bypass: '',
  ca_file: '',
  sealed_credentials: null,
  certificates: [],
}

export class NetworkSettings {
  readonly #store: Store
  readonly #vault: Vault
  readonly #changes: Changes
  #policy: NetworkPolicy | undefined
  #policyJson = ''
  #version = 0
  #policyVersion = -1

  constructor(store: Store, vault: Vault, changes: Changes) {
    this.#store = store
    this.#vault = vault
    this.#changes = changes
    changes.subscribe(({ topic }) => {
      if (topic === 'settings' || topic === 'store') this.#version++
    })
  }

  async get(): Promise<NetworkView> {
    return viewOf(await this.#store.read(readSaved))
  }

  async update(patch: unknown): Promise<NetworkView> {
    const { data, error } = networkPatchSchema.safeParse(patch)
    if (error) throw invalidSetting(error)
    const { proxy_credentials: credentials, ...choices } = data
    const change: Partial<Saved> = Object.fromEntries(Object.entries(choices).filter(([, to]) => to !== undefined))
    const known = await this.#store.read(readSaved)
    if (choices.ca_file !== undefined) change.certificates = await certificatesOf(choices.ca_file, known)
    if (credentials !== undefined) change.sealed_credentials = credentials && (await this.#seal(credentials, known))
    const reusesCredentials = credentials !== null && !isWhole(credentials)
    const saved = await this.#store.write(async (db) => {
      const before = await readSaved(db)
      const after = { ...before, ...change }
      checkProxy(after)
      // The kept username or password was read before this write, and another process may have changed it since.
      if (reusesCredentials) checkSameHost(credentials ? known : before, after)
      await saveSetting(db, 'network', after)
      return after
    })
    this.#changes.announce('settings')
    return viewOf(saved)
  }

  /** Asked for on every request. It reads the store only after a write, and is the same object until it differs. */
  async policy(): Promise<NetworkPolicy> {
    const version = this.#version
    if (this.#policy && this.#policyVersion === version) return this.#policy
    const saved = await this.#store.read(readSaved)
    const json = JSON.stringify(saved)
    if (!this.#policy || json !== this.#policyJson) this.#policy = this.#policyOf(saved)
    this.#policyJson = json
    this.#policyVersion = version
    return this.#policy
  }

  #policyOf({ sealed_credentials, ...saved }: Saved): NetworkPolicy {
    return { ...saved, openCredentials: () => this.#open(sealed_credentials) }
  }

  async #open(sealed: string | null): Promise<ProxyCredentials | undefined> {
    const [username, password = ''] = (await this.#vault.open(sealed)).keys
    return username === undefined ? undefined : { username, password }
  }

  /** A username or password that was not given is taken from the saved credentials. */
  async #seal(given: Partial<ProxyCredentials>, { sealed_credentials }: Saved): Promise<string | null> {
    const kept = isWhole(given) ? undefined : await this.#open(sealed_credentials)
    const { username = kept?.username, password = kept?.password ?? '' } = given
    if (!username) throw invalidInput('proxy_credentials.username', 'proxy_username_required')
    return this.#vault.seal({ keys: [username, password], headers: {} })
  }
}

function isWhole(credentials: Partial<ProxyCredentials> | undefined): boolean {
  return credentials?.username !== undefined && credentials.password !== undefined
}

/** The saved file is read again where it can be, and otherwise its copy stays, so that it blocks no other change. */
async function certificatesOf(path: string, saved: Saved): Promise<string[]> {
  if (!path) return []
  return path === saved.ca_file ? readCaFile(path).catch(() => saved.certificates) : readCaFile(path)
}

async function readSaved(db: Db): Promise<Saved> {
  return savedSchema.safeParse((await readSettings(db)).network).data ?? DEFAULTS
}

function checkProxy(after: Saved): void {
  const proxy = parseProxy(after.proxy_url)
  if (!proxy && (after.proxy_url || after.proxy_mode === 'manual')) throw invalidInput('proxy_url', 'proxy_url_invalid')
  if (proxy?.credentials) throw invalidInput('proxy_url', 'proxy_url_holds_credentials')
  if (parseBypassList(after.proxy_bypass).hasUnreadable) throw invalidInput('proxy_bypass', 'proxy_bypass_invalid')
}

/** A saved username or password is sent only to the proxy that it was entered for. */
function checkSameHost(before: Saved, after: Saved): void {
  const hasMoved = parseProxy(after.proxy_url)?.hostname !== parseProxy(before.proxy_url)?.hostname
  if (hasMoved && before.sealed_credentials !== null) throw invalidInput('proxy_credentials', 'proxy_credentials_again')
}

async function viewOf({ sealed_credentials, certificates, ...choices }: Saved): Promise<NetworkView> {
  return {
    ...choices,
    has_proxy_credentials: sealed_credentials !== null,
    ca_certificate_count: certificates.length,
    ca_file_lost: choices.ca_file !== '' && !(await readCaFile(choices.ca_file).catch(() => false)),
  }
}
