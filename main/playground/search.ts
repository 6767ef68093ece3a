import { setImmediate as nextTurn } from 'node:timers/promises'
import type { Db } from '#main/store/schema.ts'
import type { Store } from '#main/store/store.ts'
import {
  foldCase,
  lastTextRow,
  matchTexts,
  readPassages,
  type TextMatch,
} from '#main/store/tables/conversation-texts.ts'
import { countConversations, listConversations, readSummary } from '#main/store/tables/conversations.ts'
import { requireWorkspace } from '#main/store/tables/workspaces.ts'
import { invalidInput } from '#shared/errors.ts'
import { type FoundConversations, MAX_QUERY_LENGTH } from '#shared/playground.ts'

/** Streams are served between two slices. */
const ROWS_PER_SLICE = 500
const CHARACTERS_BEFORE = 12
const EXCERPT_LENGTH = 80

export interface Search {
  workspace: string
  query: string
  limit: number
}

/** Words match anywhere, within longer ones too, so languages without spaces need no rules of their own. */
export async function searchConversations(
  store: Store,
  { workspace, query, limit }: Search,
  signal?: AbortSignal,
): Promise<FoundConversations> {
  if (query.length > MAX_QUERY_LENGTH) throw invalidInput('query', 'query_too_long', { max: MAX_QUERY_LENGTH })
  const words = [...new Set(foldCase(query).match(/\S+/g))]
  if (words.length === 0) {
    return store.read(async (db) => ({
      conversations: await listConversations(db, workspace, limit),
      total: await countConversations(db, workspace),
    }))
  }

  await store.read((db) => requireWorkspace(db, workspace))
  const matches: TextMatch[] = []
  for (let from = 0, last = await store.read(lastTextRow); from < last; from += ROWS_PER_SLICE) {
    matches.push(...(await store.read((db) => matchTexts(db, workspace, words, from, from + ROWS_PER_SLICE))))
    await nextTurn(undefined, { signal })
  }
  const conversations: FoundConversations['conversations'] = []
  for (const { id } of matches.sort((a, b) => (a.updated_at < b.updated_at ? 1 : -1)).slice(0, limit)) {
    const summary = await store.read((db) => readSummary(db, id))
    if (!summary) continue
    const word = words.find((one) => !foldCase(summary.title ?? '').includes(one))
    conversations.push({ ...summary, excerpt: word && (await store.read((db) => excerptOf(db, id, word))) })
    await nextTurn(undefined, { signal })
  }
  return { conversations, total: matches.length }
}

async function excerptOf(db: Db, id: string, word: string): Promise<string | undefined> {
  const passage = (await readPassages(db, id)).find((text) => foldCase(text).includes(word))
  if (!passage) return undefined
  const folded = foldCase(passage)
  // Where folding has changed the length, the place is right only in the folded text.
  const text = folded.length === passage.length ? passage : folded
  const start = Math.max(0, folded.indexOf(word) - CHARACTERS_BEFORE)
  const end = start + EXCERPT_LENGTH
  const excerpt = text
    .slice(start, end)
    .replaceAll(/\p{Surrogate}/gu, '')
    .replaceAll(/\s+/g, ' ')
    .trim()
  return `${start > 0 ? '…' : ''}${excerpt}${end < text.length ? '…' : ''}`
}
