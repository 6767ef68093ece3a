import type { JsonObject } from '#shared/json.ts'
import type { Db } from '../schema.ts'

export async function readSettings(db: Db): Promise<JsonObject> {
  const rows = await db.selectFrom('settings').selectAll().execute()
  return Object.fromEntries(rows.map(({ name, value_json }) => [name, JSON.parse(value_json)]))
}

export async function saveSetting(db: Db, name: string, value: unknown): Promise<void> {
  await db
    .replaceInto('settings')
    .values({ name, value_json: JSON.stringify(value) })
    .execute()
}
