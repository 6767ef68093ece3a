import { sql } from 'kysely'
import type { Db } from '../schema.ts'

/** The little that health needs of a model. Times are in milliseconds since 1970, and 0 is never. */
export interface ModelSubject {
  id: string
  tenant_id: string
  name: string
  provider_id: string
  provider: string
  enabled: number
  /** Its last passed test. */
  verified_at: number
  /** Its last edit that can affect calls. A rename does not count. */
  edited_at: number
}

/** Those that still exist, by id. */
export async function readModelSubjects(db: Db, ids: string[]): Promise<Map<string, ModelSubject>> {
  const { rows } = await sql<ModelSubject>`
    SELECT model.id, model.tenant_id, model.name, provider_id, providers.name AS provider, enabled,
      coalesce(round(unixepoch(verified_at, 'subsec') * 1000), 0) AS verified_at,
      coalesce(round(unixepoch(edited_at, 'subsec') * 1000), 0) AS edited_at
    FROM model_configs AS model
    JOIN providers ON providers.id = provider_id
    LEFT JOIN model_edits ON model_id = model.id
    WHERE model.id IN (SELECT value FROM json_each(${JSON.stringify(ids)}))
    ORDER BY model.name`.execute(db)
  return new Map(rows.map((model) => [model.id, model]))
}
