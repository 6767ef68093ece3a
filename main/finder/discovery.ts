// What one source says. It is plain data, since it passes between threads.
import type { ListedModel } from '#main/protocols/reading/document.ts'
import type { Credentials } from '#main/secrets/vault.ts'
import type { RouteEntry } from '#main/transfer/contents.ts'
import type { FoundSource } from '#shared/finder.ts'
import type { JsonObject } from '#shared/json.ts'
import type { ModelView, NewModel } from '#shared/models.ts'
import type { Role } from '#shared/roles.ts'
import type { LeftOut } from '#shared/transfer.ts'

export interface Connection {
  api_protocol: string
  base_url: string
  protocol_options: JsonObject
}

/** Its name is the one that its source's routes and roles use. */
export type SightedModel = Connection &
  Pick<NewModel, 'name' | 'model' | 'kind' | 'temperature' | 'max_output_tokens' | 'key_order' | 'user_facts'>

/** An account, as one source has it. */
export interface Discovery {
  source: FoundSource
  name: string
  connection: Connection
  key_status: ModelView['key_status']
  credentials: Credentials
  variables: string[]
  price_multiplier?: number
  models: SightedModel[]
  /** A local server's preset. */
  preset?: string
  /** The endpoint's own list, once it has been read. */
  listed?: ListedModel[]
  /** Nothing says where the key belongs, so this is its vendor's usual host, or another that it has. */
  guess?: 'usual' | 'other'
  /** Shared by the discoveries of one file. */
  routing?: { routes: RouteEntry[]; roles: Partial<Record<Role, string>> }
}

export interface Discoveries {
  discoveries: Discovery[]
  skipped: LeftOut[]
  notes: LeftOut[]
}
