import { openTestApp } from '#e2e/support/index.ts'
import { openLog } from '#main/log/logger.ts'
import { newAnswer } from '#main/playground/answer-run.ts'
import { openStore } from '#main/store/store.ts'
import { appendTurns, insertConversation } from '#main/store/tables/conversations.ts'
import { DEFAULT_WORKSPACE as workspace } from '#shared/models.ts'
import type { Setup, StoredTurn } from '#shared/playground.ts'
import { elapsedMs, interleave, median, type Row, SCALE } from './harness/measure.ts'

const CONVERSATIONS = 10_000 * SCALE
const TURNS = 3
const SETUP: Setup = { models: ['m'], system: '', json: false, schema: '', built_in_tools: [], own_tools: '' }
const REPLIES = [
  'The harbour pilot boards each ship at the outer buoy, and steers it through the channel at high tide. '.repeat(8),
  '引航员在外锚地登船，趁着涨潮把船领进航道，再由拖轮协助靠上码头。'.repeat(8),
]
/** With how many conversations each must find. */
const QUERIES = {
  harbour: CONVERSATIONS / 2,
  'ticket-4242.': 1,
  'the missing': 0,
  涨潮: CONVERSATIONS / 2,
  退潮: 0,
}

function turnOf(nth: number, place: number): StoredTurn {
  const id = `${nth}.${place}`
  const answer = newAnswer({ id, model_name: 'm', api_protocol: 'openai_chat_completions' })
  answer.status = 'completed'
  answer.messages = [{ role: 'assistant', content: [{ type: 'text', text: REPLIES[nth % 2] ?? '' }] }]
  return { id, text: `Please explain ticket-${nth}.`, images: [], files: [], answers: [answer] }
}

export default async function conversationSearch(): Promise<Row[]> {
  await using core = await openTestApp()
  const store = await openStore(core.home, openLog(core.home))
  await store.erase(async (db) => {
    for (let nth = 0; nth < CONVERSATIONS; nth++) {
      const key = { workspace, id: String(nth) }
      await insertConversation(db, key, `Conversation ${nth}`)
      await appendTurns(
        db,
        key,
        SETUP,
        Array.from({ length: TURNS }, (_, place) => turnOf(nth, place)),
      )
    }
  })
  await store.close()

  const searches = Object.entries(QUERIES).map(([query, expected]) => {
    async function search(): Promise<void> {
      const { total } = await core.app.playground.search({ workspace, query, limit: 50 })
      if (total !== expected) throw new Error(`"${query}" found ${total} conversations, not ${expected}.`)
    }
    return [query, () => elapsedMs(search)] as const
  })
  const samples = Object.entries(await interleave(Object.fromEntries(searches), 7))
  const measured = Math.max(...samples.map(([, times]) => median(times)))
  const note = `${TURNS} turns each; the slowest of ${samples.map(([query, times]) => `"${query}" ${median(times).toFixed(0)}`).join(', ')}`
  return [{ work: `Search in ${CONVERSATIONS} conversations`, measured, target: 100 * SCALE, unit: 'ms', note }]
}
