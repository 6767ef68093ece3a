import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import { inWorkspace } from './inputs.ts'
import type { ModelRef } from './models.ts'

/** What a workspace chooses a model or a route for. `main` is its default. */
export const ROLES = ['main', 'fast', 'search'] as const
export type Role = (typeof ROLES)[number]

/** What a caller says to reach whichever model or route has the role now. */
export const ROLE_NAMES = { main: 'default', fast: 'default:fast', search: 'default:search' } as const

/** The name of each role's model or route. */
export type RoleHolders = Partial<Record<Role, string>>

export function roleNamed(name: string): Role | undefined {
  return ROLES.find((role) => ROLE_NAMES[role] === name)
}

export interface RoleRef {
  role: Role
  /** Answers while nothing in service has the role, in place of the default. */
  otherwise?: CallRef
}

/** What a call can be sent to. */
export type CallRef = ModelRef | RoleRef

export interface RoleView {
  role: Role
  /** The model or route that has the role. */
  name: string | null
  /** It can do the role's work now. */
  in_service: boolean
  /** The model or route that an import chose, which takes the role when it passes its test. */
  awaited: string | null
}

export interface RoleChoices extends RoleView {
  /** The names that could be given the role, routes first. */
  eligible: string[]
}

/** Changes announce the `models` topic. */
export const rolesContract = {
  list: oc.input(inWorkspace).output(type<RoleChoices[]>()),
  /** Null leaves the role unset, which `main` refuses. */
  set: oc.input(inWorkspace.extend({ role: z.enum(ROLES), name: z.string().nullable() })).output(type<RoleView>()),
}
