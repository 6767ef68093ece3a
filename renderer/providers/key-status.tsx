import { Circle, CircleCheck, Hourglass, ShieldX } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Status, type StatusLook } from '#renderer/ui/status.tsx'
import type { KeyState } from '#shared/fleet.ts'
import type { ProviderView } from '#shared/providers.ts'

export const KEY_LOOKS: Record<KeyState['state'] | 'unused', StatusLook> = {
  ready: { tone: 'good', icon: CircleCheck },
  cooling: { tone: 'warn', icon: Hourglass },
  refused: { tone: 'bad', icon: ShieldX },
  unused: { tone: 'idle', icon: Circle },
}

export const masked = (hint = ''): string => `••••${hint}`

export function KeyStatus({ provider, index }: { provider: ProviderView; index: number }): ReactNode {
  const { t, i18n } = useTranslation()
  const { state = 'ready', until } = provider.key_states[index] ?? {}
  // A key that no model in service uses is not known to work.
  const shown = state === 'ready' && !provider.models.some(({ in_service }) => in_service) ? 'unused' : state
  const time = until && new Date(until).toLocaleTimeString(i18n.language)
  return <Status {...KEY_LOOKS[shown]}>{t(`keys.state.${shown}`, { time })}</Status>
}
