import type { Db } from '../schema.ts'

/** What a model's replies in ordinary use have shown so far. */
export interface Watched {
  /** The rest holds only while the model keeps this address and id. */
  base_url: string
  model: string
  /** The different models that its replies have named, in the order of their first appearance. */
  names: string[]
  /** About the most input tokens that a reply has counted. */
  longest_read: number
  has_cut: boolean
}

/** By model id: of one model, or of all. */
export async function readWatched(db: Db, model_id?: string): Promise<Map<string, Watched>> {
  const all = db.selectFrom('watched_models').selectAll()
  const rows = await (model_id ? all.where('model_id', '=', model_id) : all).execute()
  return new Map(rows.map((row) => [row.model_id, JSON.parse(row.watched_json) as Watched]))
}

export async function saveWatched(db: Db, model_id: string, watched: Watched): Promise<void> {
  await db
    .replaceInto('watched_models')
    .values({ model_id, watched_json: JSON.stringify(watched) })
    .execute()
}
