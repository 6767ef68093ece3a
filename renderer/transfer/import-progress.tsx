import { useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { BUSY, Status } from '#renderer/ui/status.tsx'

export function ImportProgress({ label }: { label: string }): ReactNode {
  const workspace = useWorkspace()
  const { data } = useQuery({
    queryKey: ['transfer', workspace],
    queryFn: () => api.transfer.importProgress({ workspace }),
    gcTime: 0,
  })
  return (
    <Status {...BUSY}>
      {label}
      {/* Hidden, or a screen reader would announce every step. */}
      <span aria-hidden className="tabular-nums">
        {data && ` ${Math.floor((100 * data.done) / data.total)}%`}
      </span>
    </Status>
  )
}
