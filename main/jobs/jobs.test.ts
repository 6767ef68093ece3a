import { expect, it } from 'vitest'
import { Changes } from '#main/events/changes.ts'
import { Jobs } from './jobs.ts'

it('keeps the jobs that ended last, however early they began', async () => {
  const jobs = new Jobs(new Changes())
  const summary = { kind: 'test', enables: false, made_default: null } as const
  const plan = { workspace: 'default', tasks: [], summary }
  const { promise, resolve } = Promise.withResolvers<void>()
  jobs.start({ ...plan, id: 'long', conclude: () => promise })
  for (let nth = 0; nth < 25; nth++) await jobs.start({ ...plan, id: `short-${nth}` }).ended
  resolve()
  await jobs.close()
  await jobs.start({ ...plan, id: 'last' }).ended
  const ids = jobs.list('default').map(({ id }) => id)
  expect(ids).toHaveLength(20)
  expect(ids.slice(0, 2)).toEqual(['long', 'short-7'])
})
