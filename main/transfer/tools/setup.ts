// What each tool's reader gives. CC Switch keeps other tools' settings, so its reader combines several of these.
import type { ErrorReason, ModelbayError } from '#shared/errors.ts'
import type { JsonObject } from '#shared/json.ts'
import type { Role } from '#shared/roles.ts'
import type { LeftOut } from '#shared/transfer.ts'
import { fault, labelOf, leftOut } from '../contents.ts'
import type { Sourced } from './surroundings.ts'

export const CHAT = 'openai_chat_completions'
export const RESPONSES = 'openai_responses'
export const MESSAGES = 'anthropic_messages'
export const GEMINI = 'gemini_generate_content'

export interface ToolModel {
  id: string
  /** What to call it if its id is taken. */
  alias?: string
  /** Where it differs from its endpoint's. */
  api_protocol?: string
  options?: JsonObject
  /** Fields of the request, under the protocol's own names. */
  body?: JsonObject
  facts?: JsonObject
  temperature?: unknown
  max_output_tokens?: unknown
  /** The tool's names for settings that have no counterpart. */
  unread?: string[]
}

export interface Endpoint {
  /** Where the tool has a name for it. */
  name?: string
  api_protocol: string
  url: Sourced | undefined
  /** If there are none, an endpoint on this machine or network needs no key, and any other waits for one. */
  keys: Sourced[]
  headers: Record<string, Sourced>
  options?: JsonObject
  price_multiplier?: unknown
  models: ToolModel[]
  notes: ModelbayError[]
  /** Why it cannot be imported, where its reader can tell. */
  refusal?: ModelbayError
}

export interface ToolRoute {
  name: string
  members: ToolModel[]
}

export interface Setup {
  endpoints: Endpoint[]
  routes: ToolRoute[]
  roles: Partial<Record<Role, ToolModel | ToolRoute>>
  skipped: LeftOut[]
}

/** A setting that is left out as a whole. */
export function skip(name: string, reason: ErrorReason, params?: Record<string, string>): LeftOut {
  return leftOut(labelOf(name), fault('', reason, params))
}

/** The key that a command would print. Commands are never run, so the endpoint waits for it. */
export const FROM_HELPER: Sourced = { sources: [] }
