import { readdir, readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
// oxlint-disable-next-line no-restricted-imports -- to hold the store's lock
import Sqlite from 'better-sqlite3'
import { expect, onTestFinished, test } from 'vitest'
import { makeScratch } from '#e2e/support/index.ts'
import { type App, createApp } from '#main/app.ts'
import { Backups } from '#main/backups/backups.ts'
import { STORE_FILE } from '#main/store/store.ts'
import { DEFAULT_WORKSPACE as WORKSPACE } from '#shared/models.ts'

async function openHome() {
  const { home, env, ...scratch } = await makeScratch()
  const platform = { version: '0.0.0-test', home, env }
  const opened: App[] = []
  const closeAll = () => Promise.all(opened.splice(0).map((app) => app.close()))
  onTestFinished(() => closeAll().then(() => scratch.remove()))
  const open = async () => {
    opened.push(await createApp(platform))
    return opened.at(-1)!
  }
  return { home, platform, open, closeAll, app: await open() }
}

const addModel = (app: App, name: string) =>
  app.models.create(WORKSPACE, {
    name,
    api_protocol: 'openai_chat_completions',
    base_url: 'http://127.0.0.1:1/v1',
    model: 'm',
    no_key: true,
  })

test('a token grants its own workspace, and is stored only as a hash', async () => {
  const { app, home } = await openHome()
  await app.workspaces.create('second')
  const { token } = await app.tokens.create('second', { name: ' editor ' })
  expect(await app.tokens.authenticate(token)).toMatchObject({
    name: 'editor',
    workspace: 'second',
    fallback: undefined,
  })
  expect(await app.tokens.authenticate(`${token}x`)).toBeUndefined()
  expect(await app.tokens.list(WORKSPACE)).toEqual([])
  for (const file of await readdir(home, { recursive: true, withFileTypes: true })) {
    // The call log may be in the making, under a name that is about to go.
    if (file.isFile() && !file.name.includes('.draft'))
      expect((await readFile(join(file.parentPath, file.name))).includes(token)).toBe(false)
  }
  await app.workspaces.remove('second')
  expect(await app.tokens.authenticate(token)).toBeUndefined()
})

test("another process's revocation holds at once, is audited, and frees the name", async () => {
  const { app, open } = await openHome()
  const other = await open()
  const { token } = await other.tokens.create(WORKSPACE, { name: 'editor' })
  await app.tokens.authenticate(token)
  expect(app.tokens.authenticate(token), 'answered from memory').toMatchObject({ name: 'editor' })
  await other.tokens.revoke(WORKSPACE, 'editor')
  expect(await app.tokens.authenticate(token)).toBeUndefined()
  await other.tokens.create(WORKSPACE, { name: 'editor' })
  expect(await app.tokens.authenticate(token)).toBeUndefined()
  const actions = (await app.health.audit(WORKSPACE)).map(({ subject, action }) => `${subject} ${action}`)
  expect(actions).toEqual(['token created', 'token revoked', 'token created'])
})

test('bad names and unknown fallbacks are refused', async () => {
  const { tokens } = (await openHome()).app
  await tokens.create(WORKSPACE, { name: 'editor' })
  for (const [input, reason] of [
    [{ name: '' }, 'token_name_invalid'],
    [{ name: 'a\u001bb' }, 'token_name_invalid'],
    [{ name: 'a'.repeat(65) }, 'token_name_invalid'],
    [{ name: 'editor' }, 'token_name_taken'],
    [{ name: 'agent', fallback: 'nobody' }, 'token_fallback_unknown'],
  ] as const) {
    await expect(tokens.create(WORKSPACE, input)).rejects.toMatchObject({ details: { reason } })
  }
  await expect(tokens.revoke(WORKSPACE, 'agent')).rejects.toMatchObject({ details: { reason: 'token_unknown' } })
  await expect(tokens.create('nowhere', { name: 'a' })).rejects.toMatchObject({ code: 'WORKSPACE_NOT_FOUND' })
})

test('a fallback follows a rename, and ends with its model or route', async () => {
  const { app } = await openHome()
  const fallbacks = async () => (await app.tokens.list(WORKSPACE)).map(({ fallback }) => fallback)
  const { id } = await addModel(app, 'model')
  const route = await app.routes.set(WORKSPACE, { name: 'route', members: ['model'] })
  await app.tokens.create(WORKSPACE, { name: 'a', fallback: 'model' })
  const { token } = await app.tokens.create(WORKSPACE, { name: 'b', fallback: 'route' })
  await app.models.edit(WORKSPACE, { id }, { name: 'model-2' })
  await app.routes.save(WORKSPACE, { name: 'route-2', members: ['model-2'] }, route.id)
  expect(await fallbacks()).toEqual(['model-2', 'route-2'])
  expect((await app.tokens.authenticate(token))?.fallback).toEqual({ id: route.id })
  await app.routes.remove(WORKSPACE, { id: route.id })
  await app.models.remove(WORKSPACE, { id })
  expect(await fallbacks()).toEqual([null, null])
})

test('a first use is written as soon as the store is free, and a later one by closing', async () => {
  const { app, home, open, closeAll } = await openHome()
  const lastUse = async (of: App) => (await of.tokens.list(WORKSPACE))[0]?.last_used_at
  const { token } = await app.tokens.create(WORKSPACE, { name: 'editor' })
  const locker = new Sqlite(join(home, STORE_FILE)).exec('BEGIN IMMEDIATE')
  expect(await app.tokens.authenticate(token)).toBeDefined()
  await new Promise((resolve) => setTimeout(resolve, 10))
  locker.close()
  await expect.poll(() => lastUse(app), { timeout: 5000 }).not.toBeNull()
  const first = await lastUse(app)
  await app.tokens.authenticate(token)
  expect(await lastUse(app)).toBe(first)
  await closeAll()
  expect((await lastUse(await open()))! > first!).toBe(true)
})

test.each([
  ['an intact', async () => {}],
  ['a damaged', (file: string) => writeFile(file, 'not a database')],
  ['a deleted', (file: string) => rm(file)],
])('a restore over %s store revives no revoked token, and keeps the others', async (_, harm) => {
  const { app, home, platform, open, closeAll } = await openHome()
  const kept = await app.tokens.create(WORKSPACE, { name: 'kept' })
  const revoked = await app.tokens.create(WORKSPACE, { name: 'revoked' })
  const { path } = await app.backups.create()
  await app.tokens.revoke(WORKSPACE, 'revoked')
  await closeAll()
  await harm(join(home, STORE_FILE))
  await new Backups(platform).restore({ path })
  const { tokens } = await open()
  expect(await tokens.authenticate(revoked.token)).toBeUndefined()
  expect(await tokens.authenticate(kept.token)).toMatchObject({ name: 'kept' })
})
