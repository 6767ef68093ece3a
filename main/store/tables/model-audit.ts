import { isDeepStrictEqual } from 'node:util'
import { FACT_NAMES, type FactName, type FactValues, USER_RATES } from '#shared/facts.ts'
import { audit, type AuditChange, changeOf } from './audit-log.ts'
import type { Db, ModelConfig } from '../schema.ts'

const WITH_VALUES = ['name', 'kind', 'api_protocol', 'model', 'temperature', 'max_output_tokens', 'key_order'] as const

/** Logged without their values, since any of these can hold a secret. */
const NAMED_ONLY = {
  base_url: 'base_url',
  protocol_options: 'options_by_protocol',
  credentials: 'key_revision',
} as const

/** A fact as it is written on the command line. */
function inWords(fact: FactValues[FactName] | undefined): string | number | null {
  if (typeof fact === 'boolean') return String(fact)
  if (typeof fact !== 'object') return fact ?? null
  return USER_RATES.flatMap((rate) => (fact[rate] === undefined ? [] : `${rate}=${fact[rate]}`)).join(',')
}

function changesBetween(before: ModelConfig, after: ModelConfig): AuditChange[] {
  return [
    ...WITH_VALUES.flatMap((field) => changeOf(field, before[field], after[field])),
    ...FACT_NAMES.flatMap((name) => changeOf(name, inWords(before.user_facts[name]), inWords(after.user_facts[name]))),
    ...Object.entries(NAMED_ONLY)
      .filter(([, column]) => !isDeepStrictEqual(before[column], after[column]))
      .map(([field]) => ({ field })),
  ]
}

export async function auditNewModel(db: Db, model: ModelConfig): Promise<void> {
  await audit(db, 'model', model, 'created')
  await auditModelUpdate(db, { ...model, enabled: false, is_default: false }, model)
}

export async function auditModelUpdate(db: Db, before: ModelConfig, after: ModelConfig): Promise<void> {
  const changes = changesBetween(before, after)
  if (changes.length > 0) await audit(db, 'model', after, 'edited', changes)
  if (after.verified_at && after.verified_at !== before.verified_at) await audit(db, 'model', after, 'verified')
  if (after.enabled !== before.enabled) await audit(db, 'model', after, after.enabled ? 'enabled' : 'disabled')
  if (after.is_default && !before.is_default) await audit(db, 'model', after, 'made_default')
}
