import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import { byId } from './inputs.ts'
import type { Suggestion } from './verification.ts'

export type MendValue = boolean | number | string | readonly string[]

/** One change that answers a refusal. */
export interface Mend {
  /** Its row in the table of mends. */
  name: string
  option: string
  value: MendValue
  /** A hash of the circumstances in which it applies, or empty if it does in all. */
  scope: string
}

/** A mend that has worked for a model. Its `patch` is the edit that makes it permanent. */
export interface KeptMend extends Suggestion {
  /** Stays the same for as long as the mend is kept. */
  id: string
  name: string
  /** It applies only to requests with the same settings as one that was refused. */
  is_narrow: boolean
  kept_at: string
}

export const mendsContract = {
  list: oc.input(byId).output(type<KeptMend[]>()),
  /** Without `mend_id`, all of the model's. */
  clear: oc.input(byId.extend({ mend_id: z.string().optional() })).output(type<void>()),
}
