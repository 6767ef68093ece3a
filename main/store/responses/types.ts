export const RESPONSES_FILE = 'stored-responses.db'

export interface Owner {
  /** The id of the token whose responses these are. */
  token_id: string
  /** Encrypts their items. Without it, no copy is kept or read. */
  key: Uint8Array | undefined
}

/** The endpoint that made a response which was passed on. */
export interface Source {
  model_id: string
  /** As in `Endpoint.account`. */
  account: string
  /** Whether the endpoint has stored the response itself. */
  is_held: boolean
}

export interface StoredItem {
  json: string
  /** Set for the output of a response that was passed on. */
  account: string | null
}

/** An item's JSON, or the id of an item that is already stored. */
export type InputItem = string | { id: string }

/** What a response needs in order to be continued by any model. */
export interface Copy {
  previous_id: string | undefined
  /** The system messages that open the input. They often change from turn to turn, so they are chained apart. */
  preamble: InputItem[]
  input: InputItem[]
  /** JSON, in the order of `item_ids`. */
  output: string[]
  /** The JSON of the response's other fields. */
  fields: string
}

export interface NewResponse {
  id: string
  item_ids: (string | undefined)[]
  source: Source | undefined
  copy?: Copy
  /** Adds the items to the response of this id, if there is one, as when a background response is polled. */
  is_update?: boolean
  /** Set for a background response whose usage is still to come. `paid_usd` is what has been logged for it. */
  unsettled?: { paid_usd: number }
}

export interface Lookup {
  response_id?: string
  item_ids: string[]
  /** The copies are read too, up to this many characters in all. */
  max_size?: number
}

export interface Found {
  /** The endpoint that has stored it. */
  holder: Omit<Source, 'is_held'> | undefined
  has_copy: boolean
  /** Where copies were asked for: the item, or for a response its whole conversation, which ends with its output. */
  items?: StoredItem[]
  response?: { fields: string; outputs: number }
}

/** `foreign` is another token's. Undefined is an id that was never seen, or has expired. */
export type Located = Found | 'foreign' | undefined

export interface LookupResult {
  response: Located
  items: Map<string, Located>
}
