// Prints how a start, a restore and a backup fail, and the files that they leave: `node use-disk.ts HOME BACKUP`.
import { readdirSync } from 'node:fs'
import { Backups } from '#main/backups/backups.ts'
import { asModelbayError } from '#shared/errors.ts'
import { FIXTURE_ENV, openApp } from './fixtures.ts'

const [home = '', path = ''] = process.argv.slice(2)
const backups = new Backups({ version: '0.0.0-test', home, env: FIXTURE_ENV })
const failureOf = (work: Promise<unknown>) => work.then(() => null, asModelbayError)

const open = await failureOf(openApp(home).then((app) => app.close()))
const restore = await failureOf(backups.restore({ path }))
const create = await failureOf(backups.create())
process.stdout.write(JSON.stringify({ open, restore, create, files: readdirSync(home, { recursive: true }) }))
