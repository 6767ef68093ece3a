import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import { inWorkspace } from './inputs.ts'

/** What a workspace can choose a model or a route for, besides its default. */
export const ROLES = ['search'] as const
export type Role = (typeof ROLES)[number]

export interface RoleView {
  role: Role
  /** The model or route that has the role. */
  name: string | null
  /** It can do the role's work now. */
  in_service: boolean
}

/** Changes announce the `models` topic. */
export const rolesContract = {
  /** Each role, with the names that could be given it. */
  list: oc.input(inWorkspace).output(type<(RoleView & { eligible: string[] })[]>()),
  /** Null leaves the role unset. */
  set: oc.input(inWorkspace.extend({ role: z.enum(ROLES), name: z.string().nullable() })).output(type<RoleView>()),
}
