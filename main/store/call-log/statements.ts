import type { Database, Statement } from 'better-sqlite3'

export type Prepare = <Row>(sql: string) => Statement<unknown[], Row>

/** Prepares each statement once. A mode such as `raw` stays set, so a text must always be used in the same one. */
export function preparerFor(sqlite: Database): Prepare {
  const statements = new Map<string, Statement>()
  return <Row>(sql: string) => {
    const statement = statements.get(sql) ?? sqlite.prepare(sql)
    statements.set(sql, statement)
    return statement as Statement<unknown[], Row>
  }
}
