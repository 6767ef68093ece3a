// The route is `#/setup/source/model id` and the step follows from the model's state, so a reload loses nothing.
import { Check } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useModelAction, useUpdateSettings } from '#renderer/core/mutations.ts'
import { useModels, useRuns } from '#renderer/core/queries.ts'
import { navigate, redirect, useRoute } from '#renderer/core/route.ts'
import { Button } from '#renderer/ui/button.tsx'
import { cx } from '#renderer/ui/cx.ts'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Logo } from '#renderer/ui/logo.tsx'
import type { ModelView } from '#shared/models.ts'
import { ChooseStep } from './choose-step.tsx'
import { ConnectStep } from './connect-step.tsx'
import { ReplyStep } from './reply-step.tsx'
import { useUnfinished } from './use-unfinished.ts'

const STEPS = ['choose', 'connect', 'reply'] as const

export function Wizard(): ReactNode {
  const { t } = useTranslation()
  const [, source, id] = useRoute()
  const model = useModels().find((candidate) => candidate.id === id)
  const run = useRuns().get(id ?? '')
  const unfinished = useUnfinished(source, model)
  const act = useModelAction()
  const settings = useUpdateSettings()
  const proven = model?.trust_status === 'verified' ? model : undefined
  const step = source ? (proven ? 'reply' : 'connect') : 'choose'

  const leave = (onSuccess: () => void): void => settings.mutate({ wizard_dismissed: true }, { onSuccess })

  function test(from: string, saved: ModelView): void {
    redirect('setup', from, saved.id)
    act.mutate({ action: 'test', id: saved.id })
  }

  return (
    <>
      <header className="grid h-14 shrink-0 grid-cols-[1fr_auto_1fr] items-center px-5">
        <p className="flex items-center gap-2 text-[14px] font-semibold tracking-tight">
          <Logo />
          Modelbay
        </p>
        <Steps current={STEPS.indexOf(step)} chats={model?.kind !== 'embedding'} />
        {!proven && (
          <Button variant="ghost" onClick={() => leave(() => navigate('models'))} className="justify-self-end">
            {t('wizard.skip')}
          </Button>
        )}
      </header>
      <main className="flex min-h-0 flex-1 flex-col items-center gap-3 overflow-y-auto px-5 pb-5">
        <ErrorNotice error={act.error ?? settings.error} />
        {!source && <ChooseStep unfinished={unfinished} onDemoSaved={(saved) => test('demo', saved)} />}
        {source && !proven && (
          <ConnectStep
            source={source}
            model={model}
            run={run}
            onSaved={(saved) => test(source, saved)}
            act={act.mutate}
          />
        )}
        {proven && <ReplyStep model={proven} act={act.mutate} leave={leave} />}
      </main>
    </>
  )
}

function Steps({ current, chats }: { current: number; chats: boolean }): ReactNode {
  const { t } = useTranslation()
  return (
    <ol aria-label={t('wizard.steps')} className="flex items-center gap-3">
      {STEPS.map((step, index) => (
        <li
          key={step}
          aria-current={index === current ? 'step' : undefined}
          className="flex items-center gap-2 font-medium text-muted not-first:before:mr-1 not-first:before:h-px not-first:before:w-6 not-first:before:bg-edge aria-[current]:text-ink"
        >
          <span
            aria-hidden
            className={cx(
              'grid size-5 place-items-center rounded-full text-[11px] tabular-nums',
              index === current ? 'bg-solid text-on-solid' : 'border border-edge',
            )}
          >
            {index < current ? <Check size={12} /> : index + 1}
          </span>
          {t(`wizard.step.${step === 'reply' && !chats ? 'ready' : step}`)}
        </li>
      ))}
    </ol>
  )
}
