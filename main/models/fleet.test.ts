import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { PASSED, rawStore, refusalOf, scratchStore } from '#e2e/support/scratch-store.ts'
import { insertConversation } from '#main/store/tables/conversations.ts'
import { STORE_FILE } from '#main/store/store.ts'
import type { ModelPatch } from '#shared/models.ts'
import type { Capability, ProbeId } from '#shared/verification.ts'
import { Fleet } from './fleet.ts'
import { Routes } from './routes.ts'
import { Workspaces } from './workspaces.ts'

const W = 'default'
const A = { name: 'a' }
const POOL = ['key-1', 'key-2', 'key-3']

async function open() {
  const core = await scratchStore()
  const { store, vault, changes, home } = core
  await core.add({ keys: POOL })
  const sealed = rawStore(home).prepare<[string], string>(
    'SELECT sealed_credentials FROM model_configs AS model JOIN providers ON providers.id = provider_id WHERE model.name = ?',
  )
  return {
    ...core,
    fleet: new Fleet(store, vault, changes),
    routes: new Routes(store, changes),
    workspaces: new Workspaces(store, changes),
    keysOf: async (name: string) => (await vault.open(sealed.pluck().get(name) ?? null)).keys,
  }
}

function probe(id: ProbeId, request_id: string, key_position?: number): Capability {
  return { id, key_position, success: true, error_code: null, latency_ms: 1, request_id, error: null }
}

test('a copy with an edit is untested, and takes the keys to no other origin', async () => {
  const { models, attempts, keysOf } = await open()
  await attempts.finish(await attempts.begin(W, A, { activate: true }), PASSED)
  const original = await models.get(W, A)
  const copy = await models.createCopy(W, A, { name: 'b', model: 'other' })
  expect(copy).toMatchObject({ name: 'b', model: 'other', trust_status: 'unverified', is_default: false })
  expect(await keysOf('b')).toEqual(POOL)
  const moved = () => models.createCopy(W, A, { name: 'c', base_url: 'https://elsewhere.example' })
  expect(await refusalOf(moved)).toMatchObject({ reason: 'new_origin_needs_keys' })
  expect(await models.list(W)).toEqual([original, copy])
})

describe('a pool', () => {
  test.each<[ModelPatch, string[], number]>([
    [{ add_keys: [' key-4\n', 'key-1'] }, [...POOL, 'key-4'], 2],
    [{ add_keys: ['key-2', ''] }, POOL, 1],
    [{ replace_key: { position: 2, key: 'new' } }, ['key-1', 'new', 'key-3'], 2],
    [{ replace_key: { position: 2, key: 'key-2' } }, POOL, 1],
    [{ key_order: 'random' }, POOL, 1],
  ])('takes %j, and loses trust only if its keys change', async (patch, keys, key_revision) => {
    const { models, pass, keysOf } = await open()
    await pass('a', true)
    expect((await models.preview(W, A, patch)).ends_trust).toBe(key_revision === 2)
    const key_order = patch.key_order ?? 'in_turn'
    expect(await models.edit(W, A, patch)).toMatchObject({ key_revision, key_order, in_service: key_revision === 1 })
    expect(await keysOf('a')).toEqual(keys)
  })

  test.each<[ModelPatch, string]>([
    [{ add_keys: ['4', '5', '6', '7', '8', '9'] }, 'too_many_keys'],
    [{ add_keys: ['new'], keys: ['other'] }, 'keys_given_twice'],
    [{ replace_key: { position: 0, key: 'new' } }, 'key_position_unknown'],
    [{ replace_key: { position: 4, key: 'new' } }, 'key_position_unknown'],
    [{ replace_key: { position: 1, key: 'key-3' } }, 'key_already_in_pool'],
    [{ add_keys: ['new'], base_url: 'https://other.example' }, 'new_origin_needs_keys'],
    [{ replace_key: { position: 1, key: 'new' }, base_url: 'https://other.example' }, 'new_origin_needs_keys'],
  ])('refuses %j', async (patch, reason) => {
    const { models, keysOf } = await open()
    expect(await refusalOf(() => models.edit(W, A, patch))).toMatchObject({ reason })
    expect(await keysOf('a')).toEqual(POOL)
  })

  test('gives up keys down to the last without leaving service, and results follow their keys', async () => {
    const { fleet, attempts, resolver, keysOf } = await open()
    const capabilities = [
      probe('text', 'one'),
      probe('json', 'json'),
      probe('text', 'two', 2),
      probe('text', 'three', 3),
    ]
    await attempts.finish(await attempts.begin(W, A, { activate: true }), { ...PASSED, capabilities })
    const resultsWithout = async (position: number) =>
      (await fleet.removeKey(W, A, position)).capabilities.map((one) => `${one.request_id}:${one.key_position ?? 1}`)

    expect(await resultsWithout(2)).toEqual(['one:1', 'json:1', 'three:2'])
    expect(await resultsWithout(1)).toEqual(['three:1', 'json:1'])
    expect(await refusalOf(() => fleet.removeKey(W, A, 1))).toMatchObject({ reason: 'last_key' })
    expect(await keysOf('a')).toEqual(['key-3'])
    expect(await resolver.candidates(W, undefined)).toMatchObject([{ key_count: 1, key_revision: 3 }])
    expect((await fleet.history(W, A))[0]).toEqual(expect.objectContaining({ current: true, capabilities }))
  })

  test('gains no trust by losing a key, even from a test that was under way', async () => {
    const { fleet, attempts, pass, home } = await open()
    const attempt = await attempts.begin(W, A)
    expect(await fleet.removeKey(W, A, 1)).toMatchObject({ trust_status: 'unverified' })
    expect(await refusalOf(() => attempts.finish(attempt, PASSED))).toMatchObject({ code: 'MODEL_VERIFICATION_STALE' })
    await pass('a', true)
    rawStore(home).exec("UPDATE model_configs SET model = 'altered'")
    expect(await fleet.removeKey(W, A, 1)).toMatchObject({ in_service: false })
  })
})

test('copies are untested, keep the keys and find free names', async () => {
  const { fleet, pass, keysOf } = await open()
  await pass('a', true)
  expect(await fleet.duplicate(W, A)).toMatchObject({ name: 'a-2', trust_status: 'unverified', is_default: false })
  const long = 'x'.repeat(100)
  const cut = `${'x'.repeat(59)}~${'x'.repeat(39)}`
  const added = await fleet.addMany(W, A, ['a', 'org/m', 'org/m', 'default', `${long}1`, `${long}2`])
  expect(added.map(({ name }) => name)).toEqual(['a-3', 'org/m', 'default-2', `${cut}1`, `${cut}2`])
  expect(await keysOf('org/m')).toEqual(POOL)
})

test('one bad id adds none', async () => {
  const { fleet, models } = await open()
  expect(await refusalOf(() => fleet.addMany(W, A, ['good', ' ']))).toMatchObject({ reason: 'field_required' })
  expect(await models.list(W)).toHaveLength(1)
})

test('a bulk change goes on past those that it refuses', async () => {
  const { fleet, add, pass, models } = await open()
  await add({ name: 'b' })
  await pass('b')
  expect(await fleet.applyToMany(W, [A, { name: 'gone' }, { name: 'b' }, { name: 'b' }], 'enable')).toMatchObject({
    done: 1,
    refused: [
      { name: 'gone', error: { code: 'MODEL_CONFIG_NOT_FOUND' } },
      { name: 'a', error: { code: 'MODEL_CONFIG_VERIFICATION_REQUIRED' } },
    ],
  })
  expect(await models.list(W)).toMatchObject([{ enabled: false }, { enabled: true }])
})

test('history holds the newest 50 tests and marks those of an earlier configuration', async () => {
  const { fleet, attempts, models } = await open()
  for (let nth = 1; nth <= 52; nth++) {
    if (nth === 52) await models.edit(W, A, { model: 'other' })
    await attempts.finish(await attempts.begin(W, A), { ...PASSED, capabilities: [probe('text', `${nth}`)] })
  }
  const history = (await fleet.history(W, A)).map((one) => `${one.capabilities[0]?.request_id} ${one.current}`)
  expect([history.length, history[0], history[1], history.at(-1)]).toEqual([50, '52 true', '51 false', '3 false'])
})

describe('a route', () => {
  test('lines up its members that are in service, in order, and outlives them', async () => {
    const { routes, add, pass, models, resolver } = await open()
    for (const name of ['b', 'c'])
      await add({ name })
        .then(() => pass(name))
        .then(() => models.enable(W, { name }))
    await routes.set(W, { name: 'r', members: ['b'] })
    await routes.set(W, { name: 'r', members: ['c', 'a', 'b'] })
    expect(await resolver.candidates(W, { name: 'r' })).toMatchObject([{ name: 'c' }, { name: 'b' }])
    await models.remove(W, { name: 'c' })
    await models.disable(W, { name: 'b' })
    expect(await routes.list(W)).toMatchObject([{ in_service: false, members: [A, { name: 'b' }] }])
    expect(await refusalOf(() => resolver.candidates(W, { name: 'r' }))).toMatchObject({
      code: 'MODEL_CONFIG_DISABLED',
      reason: 'route_out_of_service',
    })
    await routes.remove(W, { name: 'r' })
    expect(await refusalOf(() => resolver.candidates(W, { name: 'r' }))).toMatchObject({
      code: 'MODEL_CONFIG_NOT_FOUND',
    })
  })

  test.each([
    ['a', ['a'], 'name_taken'],
    ['Default', ['a'], 'name_reserved'],
    ['r', [], 'route_size'],
    ['r', ['a', 'a'], 'route_member_repeated'],
    ['r', ['a', 'r'], 'route_member_unknown'],
    ['r', ['e'], 'route_member_not_chat'],
  ])('named %s with %j is refused', async (name, members, reason) => {
    const { routes, add } = await open()
    await add({ name: 'e', kind: 'embedding' })
    const before = await routes.set(W, { name: 'r', members: ['a'] })
    expect(await refusalOf(() => routes.set(W, { name, members }))).toMatchObject({ reason })
    expect(await routes.list(W)).toEqual([before])
  })

  test('keeps its name from models', async () => {
    const { routes, add, models, fleet } = await open()
    await routes.set(W, { name: 'r', members: ['a'] })
    for (const take of [
      () => add({ name: 'r' }),
      () => models.edit(W, A, { name: 'r' }),
      () => fleet.duplicate(W, A, 'r'),
    ]) {
      expect(await refusalOf(take)).toMatchObject({ reason: 'name_taken' })
    }
  })
})

describe('a workspace', () => {
  test('reaches nothing of another, even by id', async () => {
    const { workspaces, routes, fleet, models, resolver } = await open()
    await workspaces.create('other')
    const { id } = await models.get(W, A)
    const route = await routes.set(W, { name: 'r', members: ['a'] })
    for (const reach of [
      () => fleet.duplicate('other', { id }),
      () => fleet.history('other', { id }),
      () => fleet.removeKey('other', { id }, 1),
      () => routes.set('other', { name: 'r', members: ['a'] }),
      () => routes.remove('other', { id: route.id }),
      () => resolver.candidates('other', { id: route.id }),
    ]) {
      expect(await refusalOf(reach)).toMatchObject({ code: 'MODEL_CONFIG_NOT_FOUND' })
    }
    expect(await fleet.applyToMany('other', [{ id }], 'remove')).toMatchObject({ done: 0 })
  })

  test('that holds models goes only by force, and leaves no trace of its conversations', async () => {
    const { workspaces, routes, models, store, home } = await open()
    await workspaces.create('aside')
    await models.create('aside', {
      name: 'a',
      api_protocol: 'openai_responses',
      base_url: 'https://models.example',
      model: 'm',
      no_key: true,
    })
    await routes.set('aside', { name: 'r', members: ['a'] })
    await store.write((db) => insertConversation(db, { workspace: 'aside', id: 'c' }, 'a private title'))
    const isOnDisk = () =>
      readdirSync(home).some(
        (file) => file.startsWith(STORE_FILE) && readFileSync(join(home, file)).includes('a private title'),
      )

    expect(await refusalOf(() => workspaces.remove('aside'))).toMatchObject({ reason: 'workspace_not_empty' })
    expect(await refusalOf(() => workspaces.remove(W, { force: true }))).toMatchObject({
      reason: 'workspace_is_default',
    })
    expect(isOnDisk()).toBe(true)
    await workspaces.remove('aside', { force: true })
    expect(isOnDisk()).toBe(false)
    expect(await workspaces.list()).toEqual([{ name: W, models: 1 }])
  })

  test.each(['', '--json', 'a\nb', 'x'.repeat(65), 'DEFAULT'])('cannot be named %j', async (name) => {
    const { workspaces } = await open()
    expect(await refusalOf(() => workspaces.create(name))).toMatchObject({ code: 'INPUT_INVALID', field: 'name' })
  })
})
