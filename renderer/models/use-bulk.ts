import { useMutation } from '@tanstack/react-query'
import { useRef, useState } from 'react'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { dismissEndedTests, rememberJob } from '#renderer/jobs/use-jobs.ts'
import { api } from '#renderer/transport.ts'
import type { BulkOutcome } from '#shared/fleet.ts'

/** Changes go in batches of this size, so that there is progress to show and a place to stop. */
const BATCH = 50

interface Change {
  action: 'enable' | 'disable' | 'remove'
  ids: string[]
}

export interface ChangeReport extends Change, BulkOutcome {
  running: boolean
}

export interface Bulk {
  /** Starts a job in the core, which reports on it. */
  test: (ids: string[], enable: boolean) => void
  change: (change: Change) => void
  /** Of the last change. */
  report?: ChangeReport
  error: unknown
  stop: () => void
  dismiss: () => void
}

/** Actions on many models at a time. */
export function useBulk(): Bulk {
  const workspace = useWorkspace()
  const [outcome, setOutcome] = useState<BulkOutcome>({ done: 0, refused: [] })
  const stopped = useRef(false)

  const change = useMutation({
    async mutationFn({ action, ids }: Change) {
      for (let from = 0; from < ids.length && !stopped.current; from += BATCH) {
        const batch = await api.fleet.applyToMany({ workspace, action, ids: ids.slice(from, from + BATCH) })
        setOutcome(({ done, refused }) => ({ done: done + batch.done, refused: [...refused, ...batch.refused] }))
      }
    },
  })
  const test = useMutation({
    async mutationFn(asked: { ids: string[]; enable: boolean }) {
      await dismissEndedTests(workspace)
      rememberJob(workspace, await api.verification.startMany({ workspace, ...asked }))
    },
  })

  return {
    test(ids, enable) {
      change.reset()
      test.mutate({ ids, enable })
    },
    change(asked) {
      stopped.current = false
      setOutcome({ done: 0, refused: [] })
      test.reset()
      change.mutate(asked)
    },
    report: change.variables && { ...change.variables, ...outcome, running: change.isPending },
    error: change.error ?? test.error,
    stop: () => void (stopped.current = true),
    dismiss: change.reset,
  }
}
