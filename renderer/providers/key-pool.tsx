import { Circle, CircleCheck, Hourglass, Plus, ShieldX, Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { navigate, providerRoute } from '#renderer/core/route.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Status, type StatusLook } from '#renderer/ui/status.tsx'
import type { KeyState } from '#shared/fleet.ts'
import { MAX_KEYS } from '#shared/limits.ts'
import type { ProviderView } from '#shared/providers.ts'
import { EditDialog } from './edit-dialog.tsx'
import { NewKeyDialog, RemoveKeyDialog } from './key-dialogs.tsx'
import { masked } from './masked.ts'
import { Section } from './section.tsx'

type Task = { action: 'replaceAll' } | { action: 'replace' | 'remove'; position: number }

export const KEY_LOOKS: Record<KeyState['state'] | 'unused', StatusLook> = {
  ready: { tone: 'good', icon: CircleCheck },
  cooling: { tone: 'warn', icon: Hourglass },
  refused: { tone: 'bad', icon: ShieldX },
  unused: { tone: 'idle', icon: Circle },
}

/** A provider's keys, how each is doing, and the ways to change them. `busy` says why they cannot change now. */
export function KeyPool({ provider, busy }: { provider: ProviderView; busy: string | false }): ReactNode {
  const { t, i18n } = useTranslation()
  const [task, setTask] = useState<Task>()
  const { id, key_status, key_count, key_hints, key_states, models } = provider
  const serves = models.some(({ in_service }) => in_service)
  const close = (): void => setTask(undefined)
  const actions = (
    <>
      {key_count > 1 && (
        <Button variant="ghost" disabledReason={busy} onClick={() => setTask({ action: 'replaceAll' })}>
          {t('keys.replaceAll')}
        </Button>
      )}
      <Button
        icon={Plus}
        disabledReason={busy || (key_count >= MAX_KEYS && t('keys.full', { max: MAX_KEYS }))}
        onClick={() => navigate(...providerRoute(id, 'key'))}
      >
        {t('keys.add')}
      </Button>
    </>
  )
  return (
    <Section title={t('keys.title')} actions={actions}>
      {key_status === 'set' ? (
        <ul aria-label={t('keys.title')} className="divide-y rounded-lg border">
          {key_hints.map((hint, index) => {
            const position = index + 1
            const { state = 'ready', until } = key_states[index] ?? {}
            // Nothing vouches for a key that no model in service uses.
            const shown = state === 'ready' && !serves ? 'unused' : state
            const time = until && new Date(until).toLocaleTimeString(i18n.language)
            return (
              <li key={position} className="flex h-10 items-center gap-3 pr-1 pl-3">
                <span className="text-xs text-muted tabular-nums">{position}</span>
                <code className="w-20 shrink-0">{masked(hint)}</code>
                <div className="min-w-0 flex-1">
                  <Status {...KEY_LOOKS[shown]}>{t(`keys.state.${shown}`, { time })}</Status>
                </div>
                <Button
                  variant="ghost"
                  aria-label={t('keys.replaceAt', { position })}
                  disabledReason={busy}
                  onClick={() => setTask({ action: 'replace', position })}
                  className="-mr-3"
                >
                  {t('keys.replace')}
                </Button>
                <Button
                  variant="ghost"
                  icon={Trash2}
                  aria-label={t('keys.removeAt', { position })}
                  disabledReason={busy || (key_count === 1 && t('keys.last'))}
                  onClick={() => setTask({ action: 'remove', position })}
                />
              </li>
            )
          })}
        </ul>
      ) : (
        <p className="text-muted">{t(`keys.without.${key_status}`)}</p>
      )}
      {task?.action === 'replaceAll' && <EditDialog provider={provider} keysOnly onClose={close} />}
      {task?.action === 'replace' && <NewKeyDialog provider={provider} position={task.position} onClose={close} />}
      {task?.action === 'remove' && <RemoveKeyDialog provider={provider} position={task.position} onClose={close} />}
    </Section>
  )
}
