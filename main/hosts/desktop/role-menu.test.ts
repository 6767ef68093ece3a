import { expect, test } from 'vitest'
import words from '#locales/en/desktop.json' with { type: 'json' }
import { roleMenu, shortlist } from './role-menu.ts'

const names = Array.from({ length: 2000 }, (_, at) => `model-${at}`)
const view = { role: 'main', name: 'model-1999', in_service: true, awaited: null, eligible: names } as const
const actions = { choose() {}, showAll() {} }

test('of 2,000 models the menu keeps the holder and the recent ones, and leads to the rest', () => {
  const roles = [shortlist(view, ['deleted', 'model-700'])]
  const [item] = roleMenu(words, [{ workspace: 'default', roles }], actions)
  expect(item.label).toBe('Default: model-1999')
  expect((item.submenu as { label?: string }[]).flatMap(({ label }) => label ?? [])).toEqual([
    ...names.slice(0, 18),
    'model-700',
    'model-1999',
    'All Models…',
  ])
})

test('several workspaces get a submenu each, unless they have nothing in service', () => {
  const roles = [{ ...view, in_service: false, eligible: ['other'] }]
  const empty = { workspace: 'empty', roles: [{ ...view, eligible: [] }] }
  expect(roleMenu(words, [{ workspace: 'a', roles }, empty, { workspace: 'b', roles }], actions)).toMatchObject([
    { label: 'a', submenu: [{ label: 'Default: model-1999 (out of service)' }] },
    { label: 'b' },
  ])
})
