// The route is `#/setup/source/provider id`. Once the provider is saved, the step follows from the state of its models,
// so a reload loses nothing. A last part, `reply`, goes on although some have not passed.
// For Find my models it is `#/setup/find/job id`.
import { Check } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useUpdateSettings } from '#renderer/core/mutations.ts'
import { useProviders } from '#renderer/core/queries.ts'
import { navigate, useRoute } from '#renderer/core/route.ts'
import { useJobs } from '#renderer/jobs/use-jobs.ts'
import { useModelsOf, useTestJob } from '#renderer/providers/jobs.ts'
import type { SetupStep } from '#renderer/providers/provider-setup.tsx'
import { Button } from '#renderer/ui/button.tsx'
import { cx } from '#renderer/ui/cx.ts'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Logo } from '#renderer/ui/logo.tsx'
import { ChooseStep } from './choose-step.tsx'
import { FindStep } from './find-step.tsx'
import { SetupSteps, TestStep } from './provider-steps.tsx'
import { ReplyStep } from './reply-step.tsx'
import { useUnfinished } from './use-unfinished.ts'

const STEPS = ['choose', 'connect', 'models', 'reply'] as const

export function Wizard(): ReactNode {
  const { t } = useTranslation()
  const [, source, id, skipsFailed] = useRoute()
  const provider = useProviders().find((candidate) => candidate.id === id)
  const models = useModelsOf(id)
  const running = useTestJob(id)?.status === 'running'
  const foundTest = useJobs('test').find((job) => job.id === id)
  const unfinished = useUnfinished()
  const settings = useUpdateSettings()
  const [setup, setSetup] = useState<{ source?: string; step: SetupStep }>({ step: 'connect' })
  if (setup.source !== source) setSetup({ source, step: 'connect' })

  const serving = models.filter(({ in_service }) => in_service)
  const first =
    serving.find(({ is_default }) => is_default) ?? serving.find(({ kind }) => kind === 'chat') ?? serving[0]
  const readyModel = skipsFailed || (!running && serving.length === models.length) ? first : undefined
  // An id without a provider is one that has been deleted meanwhile.
  const choosing = !source || (id !== undefined && !provider && !foundTest)
  const finding = source === 'find' && !choosing
  const isReady = foundTest?.status !== 'running' && foundTest?.tasks.some(({ status }) => status === 'passed')
  const step = choosing ? 'choose' : readyModel || isReady ? 'reply' : provider || foundTest ? 'models' : setup.step

  const leave = (onSuccess: () => void): void => settings.mutate({ wizard_dismissed: true }, { onSuccess })

  return (
    <>
      <header className="grid h-14 shrink-0 grid-cols-[1fr_auto_1fr] items-center px-5">
        <p className="flex items-center gap-2 text-[14px] font-semibold tracking-tight">
          <Logo />
          Modelbay
        </p>
        <Steps current={STEPS.indexOf(step)} chats={!finding && readyModel?.kind !== 'embedding'} />
        {step !== 'reply' && (
          <Button variant="ghost" onClick={() => leave(() => navigate('models'))} className="justify-self-end">
            {t('wizard.skip')}
          </Button>
        )}
      </header>
      <main className="flex min-h-0 flex-1 flex-col items-center gap-3 overflow-y-auto px-5 pb-5">
        <ErrorNotice error={settings.error} />
        {choosing && <ChooseStep unfinished={unfinished} leave={leave} />}
        {finding && <FindStep job={foundTest} leave={leave} />}
        {source && !id && !finding && (
          <SetupSteps
            key={source}
            source={source}
            step={setup.step}
            onStep={(next) => setSetup({ source, step: next })}
          />
        )}
        {source && provider && !readyModel && (
          <TestStep
            provider={provider}
            running={running}
            onContinue={first && (() => navigate('setup', source, provider.id, 'reply'))}
          />
        )}
        {readyModel && <ReplyStep model={readyModel} others={serving.length - 1} leave={leave} />}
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
