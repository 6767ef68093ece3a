// Items and the links between them. See `schema.ts`.
import { createHmac } from 'node:crypto'
import { encrypt } from '#main/secrets/cipher.ts'
import type { Prepare } from '../sqlite.ts'
import type { StoredItem } from './types.ts'

const CHAIN = `
  WITH RECURSIVE chain AS (
    SELECT parent_id, item_id, 0 AS depth FROM links WHERE id = ?
    UNION ALL SELECT links.parent_id, links.item_id, depth + 1 FROM chain JOIN links ON links.id = chain.parent_id
  ) SELECT item_id FROM chain ORDER BY depth DESC`

const DELETE_UNUSED_LINK = `
  DELETE FROM links WHERE id = @id
    AND NOT EXISTS (SELECT 1 FROM links WHERE parent_id = @id)
    AND NOT EXISTS (SELECT 1 FROM copies WHERE last_id = @id OR preamble_id = @id)
  RETURNING parent_id, item_id`

/** Gives the item's row. The digest is keyed, so that nobody can test a guess at an item against the file. */
export function addItem(prepare: Prepare, key: Buffer, { json, account }: StoredItem): number {
  const digest = createHmac('sha256', key).update(`${account} `).update(json).digest().subarray(0, 16)
  const known = prepare<number>('SELECT id FROM items WHERE digest = ?').pluck().get(digest)
  const insert = prepare('INSERT INTO items VALUES (NULL, ?, ?, ?)')
  return known ?? Number(insert.run(digest, account, encrypt(key, json)).lastInsertRowid)
}

/** Appends items to the chain that ends at `last`, and gives its new end. */
export function extendChain(prepare: Prepare, last: number, items: readonly number[]): number {
  const find = prepare<number>('SELECT id FROM links WHERE parent_id = ? AND item_id = ?').pluck()
  const insert = prepare('INSERT INTO links VALUES (NULL, ?, ?)')
  return items.reduce(
    (parent, item) => find.get(parent, item) ?? Number(insert.run(parent, item).lastInsertRowid),
    last,
  )
}

/** The rows of a chain's items, first to last. */
export function itemsInChain(prepare: Prepare, last: number): number[] {
  return prepare<number>(CHAIN).pluck().all(last)
}

/** Deletes the end of a chain, back to where another chain or a copy still uses it. */
export function releaseChain(prepare: Prepare, last: number): void {
  const unlink = prepare<{ parent_id: number; item_id: number }>(DELETE_UNUSED_LINK)
  const remove = prepare('DELETE FROM items WHERE id = @id AND NOT EXISTS (SELECT 1 FROM links WHERE item_id = @id)')
  for (let link = unlink.get({ id: last }); link; link = unlink.get({ id: link.parent_id })) {
    remove.run({ id: link.item_id })
  }
}
