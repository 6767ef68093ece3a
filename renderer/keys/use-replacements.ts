import { useMutation } from '@tanstack/react-query'
import { queryClient, useRuns } from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import type { ModelPatch } from '#shared/models.ts'
import { type Replacement, replacementOf } from './replacement.ts'

interface Edit {
  id: string
  patch: ModelPatch
}

interface Replacements {
  /** By model id, for the edits that were started last. */
  byModel: Map<string, Replacement>
  running: boolean
  start: (edits: Edit[]) => void
  stop: () => void
  forget: () => void
}

/** Test and replace, for one model or several. Each passes or fails by itself. */
export function useReplacements(): Replacements {
  const workspace = useWorkspace()
  const runs = useRuns()
  const begin = useMutation({
    mutationFn: (edits: Edit[]) =>
      Promise.allSettled(edits.map((edit) => api.verification.replace({ workspace, ...edit }))),
    // Until the runs are read again, an earlier test's result could be taken for this one's.
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ['verification', workspace], exact: true }),
  })
  const { mutate: stopOne } = useMutation({ mutationFn: (id: string) => api.verification.stop({ workspace, id }) })
  const all = (begin.variables ?? []).map(
    ({ id }, index) => [id, replacementOf(begin.data?.[index], runs.get(id))] as const,
  )
  const underWay = all.filter(([, { state }]) => state === 'running')
  return {
    byModel: new Map(all),
    running: underWay.length > 0,
    start: begin.mutate,
    stop: () => underWay.forEach(([id]) => stopOne(id)),
    forget: begin.reset,
  }
}
