import { Ban, CircleCheck, CircleDashed, CircleX } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Status, type StatusLook } from '#renderer/ui/status.tsx'
import type { Outcome } from '#shared/activity.ts'

const LOOKS: Record<Outcome, StatusLook> = {
  ok: { tone: 'good', icon: CircleCheck },
  failed: { tone: 'bad', icon: CircleX },
  empty: { tone: 'warn', icon: CircleDashed },
  cancelled: { tone: 'idle', icon: Ban },
}

export function OutcomeStatus({ outcome, detail }: { outcome: Outcome; detail?: string | number | null }): ReactNode {
  const { t } = useTranslation()
  return <Status {...LOOKS[outcome]}>{[t(`activity.series.${outcome}`), detail].filter(Boolean).join(' · ')}</Status>
}
