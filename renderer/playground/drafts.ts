// What has not been sent yet. It lives in IndexedDB, since attachments would overflow web storage.
import { useSuspenseQuery } from '@tanstack/react-query'
import { del, delMany, getMany, keys, set } from 'idb-keyval'
import { useCallback, useRef, useState } from 'react'
import { queryClient } from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import type { AttachedFile, AttachedImage, Setup } from '#shared/playground.ts'

export interface Draft {
  text?: string
  images?: AttachedImage[]
  files?: AttachedFile[]
  setup?: Setup
}

export type ChangeDraft = (change: Draft | ((draft: Draft) => Draft)) => void

/** Stored apart, so that a keystroke does not write the attachments again. */
const PARTS = ['text', 'images', 'files', 'setup'] as const

const keyOf = (workspace: string, id: string, part: string): string[] => ['draft', workspace, id, part]

export function forgetDraft(workspace: string, id: string): Promise<void> {
  return delMany(PARTS.map((part) => keyOf(workspace, id, part)))
}

export async function forgetDraftsOutside(workspaces: string[]): Promise<void> {
  const stored = await keys<string[]>()
  await delMany(stored.filter(([kind, workspace = '']) => kind === 'draft' && !workspaces.includes(workspace)))
}

async function readDraft(workspace: string, id: string): Promise<Draft> {
  const values = await getMany<unknown>(PARTS.map((part) => keyOf(workspace, id, part)))
  return Object.fromEntries(PARTS.map((part, index) => [part, values[index]]))
}

/** Stores the parts that differ from `before`. */
function saveDraft(workspace: string, id: string, draft: Draft, before: Draft = {}): void {
  for (const part of PARTS.filter((name) => draft[name] !== before[name])) {
    const key = keyOf(workspace, id, part)
    void (draft[part] === undefined ? del(key) : set(key, draft[part]))
  }
  queryClient.setQueryData(['draft', workspace, id], draft)
}

/**
 * The caller is keyed by the conversation, since the draft is read once. The last part hands the draft to the
 * conversation that it has begun, along with whatever is typed before that one opens.
 */
export function useDraft(id = 'new'): [Draft, ChangeDraft, (id: string) => void] {
  const workspace = useWorkspace()
  const { data: stored } = useSuspenseQuery({
    queryKey: ['draft', workspace, id],
    queryFn: () => readDraft(workspace, id),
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
