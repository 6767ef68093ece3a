import models from './001-models.ts'

export interface Migration {
  version: number
  name: string
  sql: string
}

/** Append only: a released migration has already run on people's stores, so it never changes. */
export const MIGRATIONS: readonly Migration[] = [{ version: 1, name: 'models', sql: models }]
