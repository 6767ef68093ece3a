import { CircleCheck, CircleStop, CircleX, Hand, Scissors, ShieldAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { BUSY, Status, type StatusLook } from '#renderer/ui/status.tsx'
import type { StopReason } from '#shared/neutral.ts'
import type { Answer } from '#shared/playground.ts'

const LOOKS = {
  running: BUSY,
  waiting: { tone: 'warn', icon: Hand },
  completed: { tone: 'good', icon: CircleCheck },
  failed: { tone: 'bad', icon: CircleX },
  cancelled: { tone: 'idle', icon: CircleStop },
  cut: { tone: 'warn', icon: Scissors },
  declined: { tone: 'warn', icon: ShieldAlert },
} satisfies Record<string, StatusLook>

interface ReplyStatusProps {
  status: Answer['status']
  stopReason?: StopReason | null
}

function stateOf({ status, stopReason }: ReplyStatusProps): keyof typeof LOOKS {
  if (status !== 'completed') return status
  if (stopReason === 'max_tokens') return 'cut'
  return stopReason === 'refusal' || stopReason === 'content_filter' ? 'declined' : status
}

export function ReplyStatus(props: ReplyStatusProps): ReactNode {
  const { t } = useTranslation()
  const state = stateOf(props)
  return <Status {...LOOKS[state]}>{t(`reply.state.${state}`)}</Status>
}
