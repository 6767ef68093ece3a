import { CircleCheck, Hourglass, Plus, ShieldX, Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useFormat } from '#renderer/i18n/use-format.ts'
import { Button } from '#renderer/ui/button.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Status, type StatusLook } from '#renderer/ui/status.tsx'
import type { KeyState, SharedKey } from '#shared/fleet.ts'
import type { ModelView } from '#shared/models.ts'
import { NewKeyDialog } from './new-key-dialog.tsx'
import { MAX_KEYS } from '#shared/limits.ts'
import { lastTestOf, masked } from './pool.ts'
import { useKeyStates, useSharedKeys } from './queries.ts'
import { RemoveKeyDialog } from './remove-key-dialog.tsx'

type Task = { action: 'add' } | { action: 'replace' | 'remove'; position: number }

/** A model's keys, how each is doing, and the ways to change them that keep it in service. */
export function KeyPool({ model }: { model: ModelView }): ReactNode {
  const { t } = useTranslation()
  const [task, setTask] = useState<Task>()
  const states = useKeyStates(model)
  const shared = useSharedKeys(model)
  const sharersOf = (position: number): SharedKey['models'] =>
    shared.data?.find((key) => key.position === position)?.models ?? []
  const unsupported = !model.supported && t('models.why.unsupported')
  const close = (): void => setTask(undefined)
  return (
    <div className="space-y-2">
      <div className="flex items-center gap-3">
        <h3 className="font-medium">{t('keys.title')}</h3>
        <p className="flex-1 text-xs text-muted">{model.key_count > 1 && t(`keys.used.${model.key_order}`)}</p>
        <Button
          icon={Plus}
          disabledReason={unsupported || (model.key_count >= MAX_KEYS && t('keys.full', { max: MAX_KEYS }))}
          onClick={() => setTask({ action: 'add' })}
        >
          {t('keys.add')}
        </Button>
      </div>
      <ErrorNotice error={states.error ?? shared.error} />
      {model.key_status === 'set' ? (
        <ul aria-label={t('keys.title')} className="divide-y rounded-lg border bg-surface">
          {model.key_hints.map((hint, index) => {
            const position = index + 1
            const state = states.data?.[index]
            return (
              <li key={position} className="flex items-center gap-2.5 py-2 pr-1.5 pl-3">
                <span className="text-xs text-muted tabular-nums">{position}</span>
                <div className="min-w-0 flex-1">
                  <div className="flex items-center gap-3">
                    <code>{masked(hint)}</code>
                    {state && model.in_service && <LiveState {...state} />}
                  </div>
                  <KeyFacts model={model} position={position} sharers={sharersOf(position).length} />
                </div>
                <Button
                  aria-label={t('keys.replaceAt', { position })}
                  disabledReason={unsupported || (shared.isPending && t('common.loading'))}
                  onClick={() => setTask({ action: 'replace', position })}
                >
                  {t('keys.replace')}
                </Button>
                <Button
                  variant="ghost"
                  icon={Trash2}
                  aria-label={t('keys.removeAt', { position })}
                  disabledReason={unsupported || (model.key_count === 1 && t('keys.last'))}
                  onClick={() => setTask({ action: 'remove', position })}
                />
              </li>
            )
          })}
        </ul>
      ) : (
        <p className="text-muted">{t(`keys.without.${model.key_status}`)}</p>
      )}
      {task?.action === 'add' && <NewKeyDialog model={model} onClose={close} />}
      {task?.action === 'replace' && (
        <NewKeyDialog model={model} position={task.position} sharers={sharersOf(task.position)} onClose={close} />
      )}
      {task?.action === 'remove' && <RemoveKeyDialog model={model} position={task.position} onClose={close} />}
    </div>
  )
}

const LOOKS: Record<KeyState['state'], StatusLook> = {
  ready: { tone: 'good', icon: CircleCheck },
  cooling: { tone: 'warn', icon: Hourglass },
  refused: { tone: 'bad', icon: ShieldX },
}

function LiveState({ state, until }: KeyState): ReactNode {
  const { t, i18n } = useTranslation()
  const time = until && new Date(until).toLocaleTimeString(i18n.language)
  return <Status {...LOOKS[state]}>{t(`keys.state.${state}`, { time })}</Status>
}

function KeyFacts({ model, position, sharers }: { model: ModelView; position: number; sharers: number }): ReactNode {
  const { t } = useTranslation()
  const format = useFormat()
  const test = lastTestOf(model, position)
  return (
    <p className="mt-0.5 flex flex-wrap gap-x-3 text-xs text-muted">
      <span className={test?.success === false ? 'text-bad' : undefined}>
        {test
          ? t(test.success ? 'keys.test.passed' : 'keys.test.failed', { when: format.moment(test.tested_at) })
          : t('keys.test.none')}
      </span>
      {sharers > 0 && <span>{t('keys.sharedBy', { total: sharers + 1 })}</span>}
    </p>
  )
}
