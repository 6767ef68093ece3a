import { ArrowLeft, CircleStop } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { ModelAction } from '#renderer/core/mutations.ts'
import { usePresets } from '#renderer/core/queries.ts'
import { navigate } from '#renderer/core/route.ts'
import { ModelForm } from '#renderer/model-form/model-form.tsx'
import { Button } from '#renderer/ui/button.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { TestDebugFold } from '#renderer/verification/debug-fold.tsx'
import { ProbeList } from '#renderer/verification/probe-list.tsx'
import { firstFailure, probesOf } from '#renderer/verification/probes.ts'
import { isDemo } from '#shared/demo.ts'
import type { ModelKind, ModelView } from '#shared/models.ts'
import type { VerificationRun } from '#shared/verification.ts'
import { StepHeading } from './step-heading.tsx'

interface ConnectStepProps {
  source: string
  /** Set once the form has been saved; corrections then edit it. */
  model?: ModelView
  run?: VerificationRun
  act: (action: ModelAction) => void
  onSaved: (model: ModelView) => void
}

export function ConnectStep({ source, model, run, act, onSaved }: ConnectStepProps): ReactNode {
  const { t } = useTranslation()
  const preset = usePresets().find(({ id }) => id === source)
  const plainTitle = t(source === 'local' ? 'wizard.connect.localTitle' : 'wizard.connect.title')
  const [chosenKind, setChosenKind] = useState<ModelKind>('chat')
  const kind = model?.kind ?? chosenKind
  const probes = probesOf(model, run, kind)
  const failure = run?.running ? null : (run?.error ?? firstFailure(probes))
  return (
    <div className="my-auto flex min-h-0 w-full max-w-4xl flex-col gap-4">
      <StepHeading
        title={preset ? t('wizard.connect.presetTitle', { name: preset.name }) : plainTitle}
        text={t('wizard.connect.text')}
      />
      <div className="flex min-h-0 overflow-hidden rounded-xl border bg-surface shadow-xs">
        <div className="flex min-w-0 flex-1 flex-col">
          <ModelForm
            key={`${source} ${model?.config_revision}`}
            saved={model}
            source={source}
            testFailure={failure}
            busyReason={run?.running && t('verification.underWay')}
            onSaveAndTest={onSaved}
            onKindChange={setChosenKind}
            leave={
              <Button variant="ghost" icon={ArrowLeft} onClick={() => navigate('setup')} className="-ml-3">
                {t('wizard.back')}
              </Button>
            }
          />
        </div>
        <div className="w-80 shrink-0 space-y-3 overflow-y-auto border-l bg-canvas/60 px-5 py-4">
          <div>
            <h2 className="font-medium">{t('verification.title')}</h2>
            <p className="mt-1 text-xs text-muted">{t(`verification.intro.${kind}`)}</p>
          </div>
          <ProbeList probes={probes} />
          {run?.running && (
            <Button icon={CircleStop} onClick={() => act({ action: 'stop', id: run.model_id })} className="w-full">
              {t('verification.stop')}
            </Button>
          )}
          <ErrorNotice error={failure} />
          <TestDebugFold run={run} />
          {model && isDemo(model.base_url) && <Notice tone="info">{t('common.demoNote')}</Notice>}
        </div>
      </div>
    </div>
  )
}
