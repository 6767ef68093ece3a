import { ModelbayError } from '#shared/errors.ts'
import type { CredentialInput } from '#shared/models.ts'
import { invalid } from './invalid.ts'

export type Environment = Readonly<Record<string, string | undefined>>

/** A secret from the environment, on request. The master key reads as unset, since it must never be sent. */
export function readVariable(env: Environment, name: string): string | undefined {
  const value = Object.hasOwn(env, name) && name.toUpperCase() !== 'MODELBAY_MASTER_KEY' ? env[name] : undefined
  return value?.trim() ? value : undefined
}

/** The input with the key that its `key_variable` names. This is the only moment at which the variable is read. */
export function withKeyFromVariable<Input extends CredentialInput>(input: Input, env: Environment): Input {
  const name: unknown = input.key_variable
  if (name === undefined) return input
  if (typeof name !== 'string') throw invalid('key_variable', 'field_wrong_type')
  const key = readVariable(env, name.trim())
  if (!key) throw new ModelbayError('MODEL_KEY_REQUIRED', { field: 'keys', reason: 'variable_unset' })
  return { ...input, keys: [key] }
}
