import { useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { api } from '#renderer/transport.ts'
import { ProgressBar } from '#renderer/ui/progress.tsx'
import { BUSY, Status } from '#renderer/ui/status.tsx'

export function CopyProgress({ label }: { label: string }): ReactNode {
  const { data } = useQuery({ queryKey: ['backups', 'progress'], queryFn: () => api.backups.progress(), gcTime: 0 })
  return (
    <div className="flex items-center gap-3">
      <Status {...BUSY}>{label}</Status>
      {data && <ProgressBar label={label} done={data.done} total={data.total} />}
    </div>
  )
}
