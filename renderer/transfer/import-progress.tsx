import { useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { ProgressBar } from '#renderer/ui/progress.tsx'
import { BUSY, Status } from '#renderer/ui/status.tsx'

export function ImportProgress({ label }: { label: string }): ReactNode {
  const workspace = useWorkspace()
  const { data } = useQuery({
    queryKey: ['transfer', workspace],
    queryFn: () => api.transfer.importProgress({ workspace }),
    gcTime: 0,
  })
  return (
    <div className="flex items-center gap-3">
      <Status {...BUSY}>{label}</Status>
      {data && <ProgressBar label={label} {...data} />}
    </div>
  )
}
