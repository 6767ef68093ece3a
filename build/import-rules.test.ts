import { spawnSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { expect, test } from 'vitest'
import { makeScratch } from '#e2e/support/scratch.ts'
import config from '../oxlint.config.ts'
import { scriptOf } from './launcher/steps.js'

const FORBIDDEN = {
  'main/store/upward.ts': "import { a } from '#main/models/models.ts'",
  'main/protocols/chat/upward.ts': "import type { A } from '#main/client/client.ts'",
  'main/api/wiring.ts': "import { createApp } from '#main/app.ts'",
  'main/app.ts': "import { a } from './hosts/page.ts'",
  'main/models/escape.ts': "import { a } from '../store/store.ts'",
  'main/protocols/chat/escape.ts': "import { a } from '../../net/network.ts'",
  'main/models/sql.ts': "import { sql } from 'kysely'",
  'main/hosts/cli/electron.ts': "import { app } from 'electron'",
  'main/hosts/desktop/raw-ipc.ts': "import { ipcMain } from 'electron'",
  'main/unplaced/anything.ts': "import { z } from 'zod'",
  'main/net/lazily.ts': "export const a = import('#main/client/client.ts')",
  'shared/node.ts': "import { join } from 'node:path'",
  'renderer/models/core.ts': "import type { App } from '#main/app.ts'",
}

const ALLOWED = {
  'main/models/downward.ts': "import { a } from '#main/store/store.ts'",
  'main/api/typed.ts': "import type { App } from '#main/app.ts'",
  'main/protocols/chat/inside.ts': "import { a } from '../table.ts'",
  'main/store/sql.ts': "import { sql } from 'kysely'",
  'main/hosts/desktop/window.ts': "import { BrowserWindow } from 'electron'",
  'main/store/store.test.ts': "import { createApp } from '#main/app.ts'",
  'renderer/models/shared.ts': "import { a } from '#shared/models.ts'",
}

test('the linter catches each forbidden import, and no allowed one', async () => {
  await using scratch = await makeScratch()
  const files = { ...FORBIDDEN, ...ALLOWED, '.oxlintrc.json': JSON.stringify(config) }
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(scratch.home, path)), { recursive: true })
    writeFileSync(join(scratch.home, path), content)
  }
  const args = [resolve(scriptOf('oxlint')), '--format', 'json']
  const { stdout } = spawnSync(process.execPath, args, { cwd: scratch.home, encoding: 'utf8' })
  const diagnostics: { code: string; filename: string }[] = JSON.parse(stdout).diagnostics
  const caught = diagnostics.filter(({ code }) => code.includes('no-restricted-imports'))
  expect(new Set(caught.map(({ filename }) => filename.replaceAll('\\', '/')))).toEqual(new Set(Object.keys(FORBIDDEN)))
})
