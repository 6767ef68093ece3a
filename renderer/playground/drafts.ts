// What has not been sent yet. It is kept in the store, but a write for each key would wait for the disk each time.
// So a change goes at once to IndexedDB, which outlasts a reload, and moves on to the store a moment later.
import { useSuspenseQuery } from '@tanstack/react-query'
import { del, delMany, getMany, keys, set } from 'idb-keyval'
import { useCallback, useRef, useState } from 'react'
import { queryClient } from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { type Draft, DRAFT_PARTS, type DraftChange } from '#shared/playground.ts'

export type { Draft }
export type ChangeDraft = (change: Draft | ((draft: Draft) => Draft)) => void

const SAVE_AFTER_MS = 300
const NEW = 'new'

const keyOf = (workspace: string, id: string, part: string): string[] => ['draft', workspace, id, part]
const storeKeyOf = (workspace: string, id: string): { workspace: string; id?: string } =>
  id === NEW ? { workspace } : { workspace, id }

/** The changes that have yet to reach the store, by draft. Each has one `saveLater` running. */
const unsaved = new Map<string, DraftChange>()

export function forgetDraft(workspace: string, id: string): Promise<void> {
  return delMany(DRAFT_PARTS.map((part) => keyOf(workspace, id, part)))
}

export async function forgetDraftsOutside(workspaces: string[]): Promise<void> {
  const stored = await keys<string[]>()
  await delMany(stored.filter(([kind, workspace = '']) => kind === 'draft' && !workspaces.includes(workspace)))
}

async function saveLater(workspace: string, id: string): Promise<void> {
  const name = `${id} ${workspace}`
  for (let more = true; more;) {
    await new Promise((resolve) => setTimeout(resolve, SAVE_AFTER_MS))
    const change = unsaved.get(name) ?? {}
    // What the store does not take stays in IndexedDB, and is offered again when the draft is next read.
    const isSaved = await api.playground.saveDraft({ ...storeKeyOf(workspace, id), change }).then(
      () => true,
      () => false,
    )
    const left: DraftChange = { ...unsaved.get(name) }
    for (const part of DRAFT_PARTS.filter((one) => one in change && left[one] === change[one])) {
      delete left[part]
      if (isSaved) void del(keyOf(workspace, id, part))
    }
    unsaved.set(name, left)
    more = Object.keys(left).length > 0
  }
  unsaved.delete(name)
}

function queue(workspace: string, id: string, change: DraftChange): void {
  if (Object.keys(change).length === 0) return
  const name = `${id} ${workspace}`
  const earlier = unsaved.get(name)
  unsaved.set(name, { ...earlier, ...change })
  if (!earlier) void saveLater(workspace, id)
}

async function readDraft(workspace: string, id: string): Promise<Draft> {
  const name = `${id} ${workspace}`
  const values = await getMany<unknown>(DRAFT_PARTS.map((part) => keyOf(workspace, id, part)))
  const local = DRAFT_PARTS.flatMap((part, index) => (values[index] === undefined ? [] : [[part, values[index]]]))
  const waiting = { ...(Object.fromEntries(local) as DraftChange), ...unsaved.get(name) }
  queue(workspace, id, waiting)
  const stored = await api.playground.draft(storeKeyOf(workspace, id))
  const parts = Object.entries({ ...stored, ...waiting, ...unsaved.get(name) })
  return Object.fromEntries(parts.filter(([, value]) => value !== null))
}

/** Stores the parts that differ from `before`. */
function saveDraft(workspace: string, id: string, draft: Draft, before: Draft = {}): void {
  const parts = DRAFT_PARTS.filter((part) => draft[part] !== before[part])
  for (const part of parts) void set(keyOf(workspace, id, part), draft[part] ?? null)
  queue(workspace, id, Object.fromEntries(parts.map((part) => [part, draft[part] ?? null])))
  queryClient.setQueryData(['draft', workspace, id], draft)
}

/**
 * The draft is read once, so the caller must be keyed by the conversation. The third element moves the draft to a
 * conversation that has just begun, along with whatever is typed before that one opens.
 */
export function useDraft(id = NEW): [Draft, ChangeDraft, (id: string) => void] {
  const workspace = useWorkspace()
  const { data: stored } = useSuspenseQuery({
    queryKey: ['draft', workspace, id],
    queryFn: () => readDraft(workspace, id),
    // Otherwise each write by another process would fetch the attachments again.
    staleTime: 'static',
  })
  const [draft, setDraft] = useState(stored)
  const latest = useRef(draft)
  const keptUnder = useRef(id)
  const change = useCallback<ChangeDraft>(
    (edit) => {
      const next = { ...latest.current, ...(typeof edit === 'function' ? edit(latest.current) : edit) }
      saveDraft(workspace, keptUnder.current, next, latest.current)
      latest.current = next
      setDraft(next)
    },
    [workspace],
  )
  function moveTo(begun: string): void {
    saveDraft(workspace, id, {}, latest.current)
    saveDraft(workspace, begun, latest.current)
    keptUnder.current = begun
  }
  return [draft, change, moveTo]
}
