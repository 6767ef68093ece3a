import { useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { api } from '#renderer/transport.ts'
import { BUSY, Status } from '#renderer/ui/status.tsx'

export function CopyProgress({ label }: { label: string }): ReactNode {
  const { data } = useQuery({ queryKey: ['backups', 'progress'], queryFn: () => api.backups.progress(), gcTime: 0 })
  return (
    <div className="flex items-center gap-3">
      <Status {...BUSY}>{label}</Status>
      {data && (
        <progress
          aria-label={label}
          value={data.done}
          max={data.total}
          className="h-1.5 w-28 overflow-hidden rounded-full [&::-webkit-progress-bar]:bg-line [&::-webkit-progress-value]:bg-solid"
        />
      )}
    </div>
  )
}
