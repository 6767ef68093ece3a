// The Providers page's own steps, under the wizard's headings.
import { ArrowLeft } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { usePresets } from '#renderer/core/queries.ts'
import { navigate, redirect } from '#renderer/core/route.ts'
import { CARD } from '#renderer/model-form/source-picker.tsx'
import { AddModelsDialog } from '#renderer/providers/add-models-dialog.tsx'
import { ProviderSetup, type SetupStep } from '#renderer/providers/provider-setup.tsx'
import { TestResults } from '#renderer/providers/test-results.tsx'
import { Button } from '#renderer/ui/button.tsx'
import type { ProviderView } from '#shared/providers.ts'
import { StepHeading } from './step-heading.tsx'
import { rememberUnfinished } from './use-unfinished.ts'

export const STEP = 'mt-[2vh] flex min-h-0 w-full max-w-2xl flex-col gap-4'

interface SetupStepsProps {
  source: string
  step: SetupStep
  onStep: (step: SetupStep) => void
}

export function SetupSteps({ source, step, onStep }: SetupStepsProps): ReactNode {
  const { t } = useTranslation()
  const preset = usePresets().find(({ id }) => id === source)
  const plainTitle = t(source === 'local' ? 'wizard.connect.localTitle' : 'wizard.connect.title')
  const connectTitle = preset ? t('wizard.connect.presetTitle', { name: preset.name }) : plainTitle

  function showTest({ id }: ProviderView): void {
    rememberUnfinished(source, id)
    redirect('setup', source, id)
  }

  return (
    <div className={STEP}>
      <StepHeading
        title={step === 'connect' ? connectTitle : t('wizard.models.title')}
        text={t(`wizard.${step}.text`)}
      />
      <div className={`${CARD} flex min-h-0 flex-col`}>
        <ProviderSetup source={source} onStep={onStep} onBack={() => navigate('setup')} onSaved={showTest} />
      </div>
    </div>
  )
}

interface TestStepProps {
  provider: ProviderView
  running: boolean
  /** Unset while no model is in service. */
  onContinue?: () => void
}

export function TestStep({ provider, running, onContinue }: TestStepProps): ReactNode {
  const { t } = useTranslation()
  const [adding, setAdding] = useState(false)
  const busy = running && t('verification.underWay')
  return (
    <div className={STEP}>
      <StepHeading title={t('wizard.test.title', { name: provider.name })} text={t('wizard.test.text')} />
      <div className={`${CARD} flex min-h-0 flex-col`}>
        <div className="overflow-y-auto px-5 pt-3 pb-4">
          <TestResults provider={provider} alone />
        </div>
        <div className="flex gap-2 border-t px-5 py-3">
          <Button
            variant="ghost"
            icon={ArrowLeft}
            disabledReason={busy}
            onClick={() => navigate('setup')}
            className="mr-auto -ml-3"
          >
            {t('wizard.back')}
          </Button>
          <Button disabledReason={busy} onClick={() => setAdding(true)}>
            {t('providers.models.add')}
          </Button>
          <Button variant="primary" disabledReason={!onContinue && t('wizard.test.nonePassed')} onClick={onContinue}>
            {t('wizard.test.continue')}
          </Button>
        </div>
      </div>
      {adding && <AddModelsDialog provider={provider} onClose={() => setAdding(false)} />}
    </div>
  )
}
