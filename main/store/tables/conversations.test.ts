import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { makeScratch } from '#e2e/support/index.ts'
import { openLog } from '#main/log/logger.ts'
import { DEFAULT_WORKSPACE as workspace } from '#shared/models.ts'
import type { Answer, Setup } from '#shared/playground.ts'
import { appendTurns, eraseConversation, insertConversation, updateAnswer } from './conversations.ts'
import { openStore, STORE_FILE } from '../store.ts'

test('erasing leaves no copy of rows that have grown and moved among those of other conversations', async () => {
  await using scratch = await makeScratch()
  const store = await openStore(scratch.home, openLog(scratch.home))
  const keys = Array.from({ length: 40 }, (_, index) => ({ workspace, id: String(index) }))
  await store.write(async (db) => {
    for (const key of keys) await insertConversation(db, key, `said-${key.id};`)
    for (let turn = 0; turn < 400; turn++) {
      const key = keys[(turn * 17) % keys.length]!
      const text = `said-${key.id};`.repeat(1 + ((turn * turn) % 131))
      const answer = { id: `answer-${turn}`, status: 'completed', messages: [], arriving: [] } as unknown as Answer
      await appendTurns(db, key, { system: text, models: ['m'] } as Setup, [
        {
          id: `turn-${turn}`,
          text,
          images: [],
          files: [],
          answers: [answer],
        },
      ])
      await updateAnswer(db, key, { ...answer, arriving: [{ type: 'text', text }] })
    }
  })
  const traces = []
  for (const key of keys) {
    await eraseConversation(store, key)
    if (readFileSync(join(scratch.home, STORE_FILE)).includes(`said-${key.id};`)) traces.push(key.id)
  }
  await store.close()
  expect(traces).toEqual([])
}, 30_000)
