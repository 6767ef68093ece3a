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

interface OutcomeStatusProps {
  outcome: Outcome
  /** In place of the outcome's own word. */
  text?: string
  status?: number | null
}

export function OutcomeStatus({ outcome, text, status }: OutcomeStatusProps): ReactNode {
  const { t } = useTranslation()
  return (
    <Status {...LOOKS[outcome]}>{[text ?? t(`activity.series.${outcome}`), status].filter(Boolean).join(' · ')}</Status>
  )
}
