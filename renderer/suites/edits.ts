// Edits are saved as they are typed. Until then they are held here, so that they outlive the screen and the window.
import { useCallback, useEffect, useSyncExternalStore } from 'react'
import { errorInfoOf } from '#renderer/core/error-info.ts'
import { queryClient } from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import type { SuiteFile } from '#shared/suite-file.ts'
import type { StoredSuite } from '#shared/suites.ts'
import { suiteKey } from './queries.ts'

const PAUSE_MS = 400
const STORAGE_KEY = 'unsaved-suites'

interface Unsaved {
  suite: SuiteFile
  /** The revision that was edited. */
  revision: number
  error?: unknown
}

/** What closed windows left unsaved. The next one to open takes it over. */
function takeLeftOver(): [string, Unsaved][] {
  const left = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? '[]') as [string, Unsaved][]
  localStorage.removeItem(STORAGE_KEY)
  return left
}

const unsaved = new Map(takeLeftOver())
const saves = new Map<string, Promise<void>>()
const listeners = new Set<() => void>()

addEventListener('pagehide', () => {
  const kept = [...unsaved].map(([id, { suite, revision }]) => [id, { suite, revision }])
  if (kept.length > 0) localStorage.setItem(STORAGE_KEY, JSON.stringify([...takeLeftOver(), ...kept]))
})

function subscribe(listener: () => void): () => void {
  listeners.add(listener)
  return () => listeners.delete(listener)
}

function setUnsaved(id: string, edit: Unsaved | undefined): void {
  if (edit) unsaved.set(id, edit)
  else unsaved.delete(id)
  for (const listener of listeners) listener()
}

async function send(workspace: string, id: string): Promise<void> {
  const sent = unsaved.get(id)
  if (!sent) return
  try {
    const stored = await api.suites.edit({ workspace, id, revision: sent.revision, suite: sent.suite })
    // A read that began before the save would bring the old text back.
    await queryClient.cancelQueries({ queryKey: suiteKey(workspace, id) })
    queryClient.setQueryData(suiteKey(workspace, id), stored)
    const typed = unsaved.get(id)?.suite ?? sent.suite
    setUnsaved(id, typed === sent.suite ? undefined : { suite: typed, revision: stored.revision })
  } catch (error) {
    // A deleted suite cannot be opened again, so its edits would be kept for ever.
    const latest = errorInfoOf(error)?.reason === 'suite_unknown' ? undefined : unsaved.get(id)
    setUnsaved(id, latest && { ...latest, error })
    throw error
  }
}

/** Saves run one at a time, since each needs the revision that the last one made. */
export function saveEdits(workspace: string, id: string): Promise<void> {
  const save = Promise.allSettled([saves.get(id) ?? Promise.resolve()]).then(() => send(workspace, id))
  saves.set(id, save)
  return save
}

export interface Editing {
  suite: SuiteFile
  isSaved: boolean
  /** Why the last save failed. */
  error: unknown
  /** Another window changed the suite under these edits. */
  isOutdated: boolean
  change: (edit: Partial<SuiteFile>) => void
  save: () => void
  discard: () => void
}

export function useEditing({ id, revision, suite: stored }: StoredSuite): Editing {
  const workspace = useWorkspace()
  const edit = useSyncExternalStore(subscribe, () => unsaved.get(id))
  const suite = edit?.suite ?? stored
  // A failure is shown through `error`.
  const save = useCallback(() => void saveEdits(workspace, id).catch(() => {}), [workspace, id])
  const typed = edit?.suite
  useEffect(() => {
    const timer = typed && setTimeout(save, PAUSE_MS)
    return () => clearTimeout(timer)
  }, [typed, save])
  // Leaving the suite saves it at once.
  useEffect(() => save, [save])
  return {
    suite,
    isSaved: !edit,
    error: edit?.error,
    isOutdated: Boolean(edit?.error) && edit?.revision !== revision,
    change: (part) => setUnsaved(id, { revision, ...unsaved.get(id), suite: { ...suite, ...part } }),
    save,
    discard: () => setUnsaved(id, undefined),
  }
}
