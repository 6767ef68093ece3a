import { useMutation } from '@tanstack/react-query'
import { useRef, useState } from 'react'
import { queryClient, useModels, useRuns } from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { firstFailure, probesOf } from '#renderer/verification/probes.ts'
import type { BulkOutcome } from '#shared/fleet.ts'
import type { ModelView } from '#shared/models.ts'
import type { VerificationRun } from '#shared/verification.ts'

/** Changes go in batches of this size, so that there is progress to show and a place to stop. */
const BATCH = 50

type BulkAction = 'test' | 'enable' | 'disable' | 'remove'

interface Job {
  action: BulkAction
  models: ModelView[]
}

/** For a test, `done` counts passes and `refused` holds the failures too. */
export interface BulkReport extends BulkOutcome {
  action: BulkAction
  total: number
  pending: number
}

export interface Bulk {
  report?: BulkReport
  /** Those that the last test verified, and that are still disabled. */
  passed: ModelView[]
  error: unknown
  start: (action: BulkAction, models: ModelView[]) => void
  stop: () => void
  dismiss: () => void
}

function testReport(models: ModelView[], runs: Map<string, VerificationRun>): BulkReport {
  const report: BulkReport = { action: 'test', total: models.length, pending: 0, done: 0, refused: [] }
  for (const { id, name, kind, verification_attempt_id: earlier } of models) {
    const run = runs.get(id)
    if (!run) continue
    // A test dropped from the queue leaves the one before it, which is no part of this account.
    const result = run.result?.attempt_id === earlier ? null : run.result
    const error = result ? firstFailure(probesOf(undefined, run, kind)) : run.error
    if (run.running) report.pending++
    else if (result?.attempt_status === 'succeeded') report.done++
    else if (error && error.code !== 'MODEL_CANCELLED') report.refused.push({ id, name, error })
  }
  return report
}

/** One action on many models at a time. */
export function useBulk(): Bulk {
  const workspace = useWorkspace()
  const all = useModels()
  const runs = useRuns()
  const [outcome, setOutcome] = useState<BulkOutcome>({ done: 0, refused: [] })
  const stopped = useRef(false)

  async function work({ action, models }: Job): Promise<void> {
    const ids = models.map(({ id }) => id)
    if (action === 'test') {
      await api.verification.startMany({ workspace, ids })
      return queryClient.invalidateQueries({ queryKey: ['verification', workspace] })
    }
    for (let from = 0; from < ids.length && !stopped.current; from += BATCH) {
      const batch = await api.fleet.applyToMany({ workspace, action, ids: ids.slice(from, from + BATCH) })
      setOutcome(({ done, refused }) => ({ done: done + batch.done, refused: [...refused, ...batch.refused] }))
    }
  }

  const job = useMutation({ mutationFn: work })
  const stopTests = useMutation({
    mutationFn: () =>
      api.jobs.list({ workspace }).then((jobs) => Promise.all(jobs.map(({ id }) => api.jobs.stop({ workspace, id })))),
  })

  function reportOf({ action, models }: Job): BulkReport {
    if (action === 'test' && job.isSuccess) return testReport(models, runs)
    const total = models.length
    return { action, total, pending: job.isPending ? total - outcome.done - outcome.refused.length : 0, ...outcome }
  }

  const report = job.variables && reportOf(job.variables)
  const tested = new Set(report?.action === 'test' ? job.variables?.models.map(({ id }) => id) : [])
  const hasPassed = (id: string): boolean => tested.has(id) && runs.get(id)?.result?.attempt_status === 'succeeded'
  return {
    report,
    passed: all.filter(({ id, enabled, trust_status }) => hasPassed(id) && trust_status === 'verified' && !enabled),
    error: job.error ?? stopTests.error,
    start(action, models) {
      stopped.current = false
      setOutcome({ done: 0, refused: [] })
      // A test that is already under way counts as this one.
      const own = (model: ModelView): ModelView =>
        runs.get(model.id)?.running ? { ...model, verification_attempt_id: null } : model
      job.mutate({ action, models: models.map(own) })
    },
    stop() {
      if (report?.pending && report.action !== 'test') stopped.current = true
      else stopTests.mutate()
    },
    dismiss() {
      job.reset()
      stopTests.reset()
    },
  }
}
