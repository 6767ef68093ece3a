import { createHmac, hash } from 'node:crypto'
import { decrypt, encrypt } from '#main/secrets/cipher.ts'
import { ModelbayError } from '#shared/errors.ts'
import { DAY, HOUR } from '../call-log/spans.ts'
import type { Prepare } from '../sqlite.ts'
import { addItem, extendChain, itemsInChain } from './chains.ts'
import type { Found, InputItem, Located, Lookup, LookupResult, NewResponse, Owner, StoredItem } from './types.ts'

const COPY_KEPT_FOR = 7 * DAY
/** Who owns a response must be known for longer than its endpoint stores it. OpenAI does for 30 days. */
const OWNER_KEPT_FOR = 90 * DAY

const FIND_ANYONES = `
  SELECT names.response_id, item_id, model_id, account, copies.expires_at, preamble_id, last_id, outputs
  FROM names JOIN responses ON responses.id = names.response_id
    LEFT JOIN copies ON copies.response_id = responses.id AND copies.expires_at > ?
  WHERE digest = ? AND (account IS NOT NULL OR copies.response_id IS NOT NULL)`
const FIND_OWN = `${FIND_ANYONES} AND owner = ?`

/** Without a copy, `expires_at` and the fields after it are null. */
interface NameRow {
  response_id: number
  item_id: number | null
  model_id: string | null
  account: string | null
  expires_at: number | null
  preamble_id: number
  last_id: number
  outputs: number
}

type Kind = 'response' | 'item'

const digestOf = (text: string): Buffer => hash('sha256', text, 'buffer').subarray(0, 16)

export function renew(prepare: Prepare, id: number): void {
  prepare('UPDATE copies SET expires_at = ? WHERE response_id = ?').run(Date.now() + COPY_KEPT_FOR, id)
  prepare('UPDATE responses SET expires_at = ? WHERE id = ?').run(Date.now() + OWNER_KEPT_FOR, id)
}

/** One token's view of the file, within one transaction. */
export class TokenResponses {
  readonly #prepare: Prepare
  readonly #owner: Buffer
  /** The token's own, so that no two tokens share an item. */
  readonly #key: Buffer | undefined
  readonly #now = Date.now()

  constructor(prepare: Prepare, { token_id, key }: Owner) {
    this.#prepare = prepare
    this.#owner = digestOf(token_id)
    this.#key = key && createHmac('sha256', key).update(token_id).digest()
  }

  ownRow(kind: Kind, id: string): NameRow | undefined {
    return this.#prepare<NameRow>(FIND_OWN).get(this.#now, digestOf(`${kind} ${id}`), this.#owner)
  }

  /** Gives the response's row. */
  add(response: NewResponse): number {
    const { id, item_ids, source, is_update, unsettled } = response
    const holder = source?.is_held ? [source.model_id, source.account] : [null, null]
    const insert = this.#prepare('INSERT INTO responses VALUES (NULL, ?, ?, ?)')
    const known = is_update ? this.ownRow('response', id)?.response_id : undefined
    const row = known ?? Number(insert.run(this.#now + OWNER_KEPT_FOR, ...holder).lastInsertRowid)
    const outputs = this.#addCopy(row, response)
    const name = this.#prepare(`INSERT OR ${is_update ? 'IGNORE' : 'REPLACE'} INTO names VALUES (?, ?, ?, ?)`)
    name.run(digestOf(`response ${id}`), this.#owner, row, null)
    item_ids.forEach((item, at) => item && name.run(digestOf(`item ${item}`), this.#owner, row, outputs?.[at] ?? null))
    if (unsettled) this.#prepare('INSERT OR REPLACE INTO unsettled VALUES (?, ?)').run(row, unsettled.paid_usd)
    return row
  }

  /** Gives what has been paid for an unsettled response, to one caller only. Undefined for any other response. */
  takeUnsettled(id: string): number | undefined {
    const row = this.ownRow('response', id)?.response_id ?? null
    return this.#prepare<number>('DELETE FROM unsettled WHERE response_id = ? RETURNING paid_usd').pluck().get(row)
  }

  /** Adds to `aging` each response that it finds whose expiry was last renewed over an hour ago. */
  find({ response_id, item_ids, max_size }: Lookup, aging: Set<number>): LookupResult {
    let room = max_size ?? 0
    const open = (id: number): StoredItem | undefined => {
      const row = this.#prepare<{ account: string | null; sealed: string }>(
        'SELECT account, sealed FROM items WHERE id = ?',
      ).get(id)
      const json = row && this.#decrypt(row.sealed)
      if ((room -= json?.length ?? 0) < 0)
        throw new ModelbayError('GATEWAY_BODY_TOO_LARGE', { reason: 'conversation_too_large' })
      return row && json !== undefined ? { json, account: row.account } : undefined
    }
    const locate = (kind: Kind, id: string): Located => {
      const row = this.ownRow(kind, id)
      if (!row) return this.#prepare(FIND_ANYONES).get(this.#now, digestOf(`${kind} ${id}`)) ? 'foreign' : undefined
      const { model_id, account, expires_at, item_id } = row
      if (expires_at !== null && expires_at < this.#now + COPY_KEPT_FOR - HOUR) aging.add(row.response_id)
      const holder = model_id !== null && account !== null ? { model_id, account } : undefined
      const found: Found = { holder, has_copy: expires_at !== null }
      if (!found.has_copy || max_size === undefined) return found
      const rows =
        item_id === null
          ? [row.preamble_id, row.last_id].flatMap((last) => itemsInChain(this.#prepare, last))
          : [item_id]
      const items = rows.map(open)
      const fields = kind === 'response' ? this.#fieldsOf(row) : ''
      // Nothing can be read under another master key.
      if (fields === undefined || !items.every((item) => item !== undefined)) return { holder, has_copy: false }
      return { ...found, items, ...(fields && { response: { fields, outputs: row.outputs } }) }
    }
    return {
      response: response_id === undefined ? undefined : locate('response', response_id),
      items: new Map(item_ids.map((id) => [id, locate('item', id)])),
    }
  }

  /** Gives the rows of the output's items. */
  #addCopy(row: number, { copy, source }: NewResponse): number[] | undefined {
    const [prepare, key] = [this.#prepare, this.#key]
    if (!copy || !key) return undefined
    const previous = copy.previous_id === undefined ? undefined : this.#copied('response', copy.previous_id)
    if (copy.previous_id !== undefined && !previous) return undefined
    const resolve = (item: InputItem): string | number | undefined =>
      typeof item === 'string' ? item : (this.#copied('item', item.id)?.item_id ?? undefined)
    const [preamble, input] = [copy.preamble.map(resolve), copy.input.map(resolve)]
    if (!preamble.every((item) => item !== undefined) || !input.every((item) => item !== undefined)) return undefined

    const rowOf = (item: string | number): number =>
      typeof item === 'number' ? item : addItem(prepare, key, { json: item, account: null })
    const outputs = copy.output.map((json) => addItem(prepare, key, { json, account: source?.account ?? null }))
    const preamble_id = extendChain(prepare, previous?.preamble_id ?? 0, preamble.map(rowOf))
    const last_id = extendChain(prepare, previous?.last_id ?? 0, [...input.map(rowOf), ...outputs])
    const values = [row, this.#now + COPY_KEPT_FOR, preamble_id, last_id, outputs.length, encrypt(key, copy.fields)]
    prepare('INSERT INTO copies VALUES (?, ?, ?, ?, ?, ?)').run(values)
    return outputs
  }

  #copied(kind: Kind, id: string): NameRow | undefined {
    const row = this.ownRow(kind, id)
    return row?.expires_at ? row : undefined
  }

  #fieldsOf({ response_id }: NameRow): string | undefined {
    return this.#decrypt(
      this.#prepare<string>('SELECT sealed FROM copies WHERE response_id = ?').pluck().get(response_id) ?? '',
    )
  }

  #decrypt(sealed: string): string | undefined {
    return this.#key && decrypt(this.#key, sealed)
  }
}
