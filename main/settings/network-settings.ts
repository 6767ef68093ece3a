import { z } from 'zod'
import type { Changes } from '#main/events/changes.ts'
import { parseBypassList } from '#main/net/bypass.ts'
import type { NetworkPolicy } from '#main/net/policy.ts'
import { parseProxy } from '#main/net/proxy.ts'
import type { Vault } from '#main/secrets/vault.ts'
import type { Db } from '#main/store/schema.ts'
import { readSettings, saveSetting } from '#main/store/settings.ts'
import type { Store } from '#main/store/store.ts'
import { networkChoicesSchema, networkPatchSchema, type NetworkView } from '#shared/network.ts'
import { readCaFile } from './ca-file.ts'
import { invalidSetting, refusal } from './refusal.ts'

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
    if (choices.ca_file !== undefined) change.certificates = choices.ca_file ? await readCaFile(choices.ca_file) : []
    if (credentials !== undefined) {
      const keys = credentials ? [credentials.username, credentials.password] : []
      change.sealed_credentials = await this.#vault.seal({ keys, headers: {} })
    }
    const saved = await this.#store.write(async (db) => {
      const before = await readSaved(db)
      const after = { ...before, ...change }
      checkProxy(before, after)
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
    return {
      ...saved,
      openCredentials: async () => {
        const [username, password = ''] = (await this.#vault.open(sealed_credentials)).keys
        return username === undefined ? undefined : { username, password }
      },
    }
  }
}

async function readSaved(db: Db): Promise<Saved> {
  return savedSchema.safeParse((await readSettings(db)).network).data ?? DEFAULTS
}

function checkProxy(before: Saved, after: Saved): void {
  const proxy = parseProxy(after.proxy_url)
  if (!proxy && (after.proxy_url || after.proxy_mode === 'manual')) throw refusal('proxy_url', 'proxy_url_invalid')
  if (proxy?.credentials) throw refusal('proxy_url', 'proxy_url_holds_credentials')
  if (parseBypassList(after.proxy_bypass).hasUnreadable) throw refusal('proxy_bypass', 'proxy_bypass_invalid')
  const keepsCredentials = after.sealed_credentials !== null && after.sealed_credentials === before.sealed_credentials
  if (keepsCredentials && proxy?.hostname !== parseProxy(before.proxy_url)?.hostname) {
    throw refusal('proxy_credentials', 'proxy_credentials_again')
  }
}

function viewOf({ sealed_credentials, certificates, ...choices }: Saved): NetworkView {
  return { ...choices, has_proxy_credentials: sealed_credentials !== null, ca_certificate_count: certificates.length }
}
