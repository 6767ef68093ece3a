import { createCipheriv, createHash, createHmac, randomBytes } from 'node:crypto'
import { DatabaseSync } from 'node:sqlite'

type Row = Record<string, string | number | null>

export const APP_SECRET = 'app-secret'

export function fernet(text: string, secret = APP_SECRET): string {
  const key = createHash('sha256').update(secret).digest()
  const iv = randomBytes(16)
  const cipher = createCipheriv('aes-128-cbc', key.subarray(16), iv)
  const signed = Buffer.concat([Buffer.of(0x80), Buffer.alloc(8), iv, cipher.update(text), cipher.final()])
  return Buffer.concat([signed, createHmac('sha256', key.subarray(0, 16)).update(signed).digest()]).toString(
    'base64url',
  )
}

/** A StaffDeck database in WAL mode, still open. It has a later version's columns where a row uses them. */
export function writeStaffDeck(path: string, rows: Row[]): DatabaseSync {
  const whole = rows.map((row): Row => ({
    id: `model_${String(row.name)}`,
    tenant_id: 'tenant_demo',
    provider: 'openai_compatible',
    base_url: 'https://relay.example/v1',
    api_key_encrypted: fernet('the-old-key'),
    model: 'm',
    temperature: 0.2,
    max_output_tokens: 2048,
    is_default: 0,
    enabled: 1,
    created_at: '2026-06-01 08:00:00.000000',
    updated_at: '2026-06-01 08:00:00.000000',
    ...row,
  }))
  const columns = [...new Set(whole.flatMap((row) => Object.keys(row)))]
  const db = new DatabaseSync(path)
  db.exec(
    `PRAGMA journal_mode = WAL; BEGIN; CREATE TABLE model_configs (${columns.map((name) => `${name} NUMERIC`).join()})`,
  )
  const insert = db.prepare(`INSERT INTO model_configs VALUES (${columns.map(() => '?').join()})`)
  for (const row of whole) insert.run(...columns.map((column) => row[column] ?? null))
  db.exec('COMMIT')
  return db
}
