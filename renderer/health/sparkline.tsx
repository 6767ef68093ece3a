import { useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'

export type Hours = { ok: number; failed: number }[]

const HEIGHT = 14
const PITCH = 2
const SHORTEST = 2

/** By model id, for a whole table at once. */
export function useRecentHealth(): Record<string, Hours> | undefined {
  const workspace = useWorkspace()
  return useQuery({
    queryKey: ['activity', workspace, 'health'],
    queryFn: () => api.activity.health({ workspace }),
    // Hours also pass without calls, which no event announces.
    refetchInterval: 300_000,
  }).data
}

/** A bar of calls for each hour, with the failures at its foot. */
export function Sparkline({ hours }: { hours: Hours }): ReactNode {
  const { t } = useTranslation()
  const calls = hours.map(({ ok, failed }) => ok + failed)
  const failures = hours.map(({ failed }) => failed)
  const peak = Math.max(...calls)
  const width = hours.length * PITCH
  const bars = (counts: number[]): string =>
    counts
      .map((n, hour) => (n ? `M${hour * PITCH + 1} ${HEIGHT}v-${Math.max(SHORTEST, (HEIGHT * n) / peak)}` : ''))
      .join('')
  return (
    <svg role="img" width={width} height={HEIGHT + 1} strokeWidth={1.5} className="relative shrink-0">
      <title>{t('health.sparkline', { calls: sum(calls), failed: sum(failures) })}</title>
      <path d={`M0 ${HEIGHT + 0.5}h${width}`} strokeWidth={1} className="stroke-edge" />
      <path d={bars(calls)} className="stroke-good/55" />
      <path d={bars(failures)} className="stroke-bad" />
    </svg>
  )
}

const sum = (counts: number[]): number => counts.reduce((total, n) => total + n, 0)
