import { Plus, Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { navigate, providerRoute } from '#renderer/core/route.ts'
import { Button } from '#renderer/ui/button.tsx'
import { MAX_KEYS } from '#shared/limits.ts'
import type { ProviderView } from '#shared/providers.ts'
import { EditDialog } from './edit-dialog.tsx'
import { NewKeyDialog, RemoveKeyDialog } from './key-dialogs.tsx'
import { KeyStatus, masked } from './key-status.tsx'
import { Section } from './section.tsx'

type Task = { action: 'replaceAll' } | { action: 'replace' | 'remove'; position: number }

/** A provider's keys, how each is doing, and the ways to change them. `busy` says why they cannot change now. */
export function KeyPool({ provider, busy }: { provider: ProviderView; busy: string | false }): ReactNode {
  const { t } = useTranslation()
  const [task, setTask] = useState<Task>()
  const { id, key_status, key_count, key_hints } = provider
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
            return (
              <li key={position} className="flex h-10 items-center gap-3 pr-1 pl-3">
                <span className="text-xs text-muted tabular-nums">{position}</span>
                <code className="w-20 shrink-0">{masked(hint)}</code>
                <div className="min-w-0 flex-1">
                  <KeyStatus provider={provider} index={index} />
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
