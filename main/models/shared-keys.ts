import type { Vault } from '#main/secrets/vault.ts'
import type { ModelConfig } from '#main/store/schema.ts'
import type { SharedKey } from '#shared/fleet.ts'

/** For each of the model's keys, the others among `models` that hold it too. */
export async function sharedKeysOf(vault: Vault, model: ModelConfig, models: ModelConfig[]): Promise<SharedKey[]> {
  const { keys } = await vault.open(model.sealed_credentials)
  const shared = keys.map((_, index): SharedKey => ({ position: index + 1, models: [] }))
  for (const { id, name, key_hints, sealed_credentials } of models) {
    // Equal keys have equal hints, so most credentials need not be opened.
    if (id === model.id || !key_hints.some((hint) => model.key_hints.includes(hint))) continue
    // Another model's damaged credentials are reported where that model is used.
    const theirs = await vault.open(sealed_credentials).catch(() => undefined)
    theirs?.keys.forEach((key, index) => shared[keys.indexOf(key)]?.models.push({ id, name, position: index + 1 }))
  }
  return shared
}
