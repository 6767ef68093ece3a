import { join } from 'node:path'
import Database from 'better-sqlite3'
import { expect, onTestFinished, test } from 'vitest'
import { STORE_FILE } from '#main/store/store.ts'
import { fixtureName, FIXTURES, openApp } from './fixtures.ts'
import { copyOfStore } from './support.ts'

test('the alerts and audit entries of a format 6 store open whole', async () => {
  const home = copyOfStore(join(FIXTURES, fixtureName(6), STORE_FILE))
  const sqlite = new Database(join(home, STORE_FILE))
  const insert = sqlite.prepare(`INSERT INTO alerts (tenant_id, at, news_json) VALUES ('default', ?, ?)`)
  for (const model_name of ['usual', 'since renamed'])
    insert.run(Date.UTC(2040, 0), JSON.stringify({ kind: 'retest_failed', model_name, error_code: 'MODEL_TIMEOUT' }))
  const ids = sqlite.prepare(`SELECT id FROM audit_log WHERE tenant_id IS NOT 'second' ORDER BY id DESC`).pluck().all()
  sqlite.close()

  const app = await openApp(home)
  onTestFinished(() => app.close())
  expect(await app.health.audit('default')).toMatchObject(ids.map((id) => ({ id, source: null })))
  await app.models.edit('default', { name: 'usual' }, { name: 'new' })
  expect(await app.health.alerts('default')).toMatchObject([{ model_name: 'since renamed' }, { model_name: 'new' }])
})
