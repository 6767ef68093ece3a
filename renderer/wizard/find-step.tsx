import { ArrowLeft, ArrowRight } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { navigate, openPlayground, redirect } from '#renderer/core/route.ts'
import { Finder } from '#renderer/finder/finder.tsx'
import { FOOTER, FoundResults } from '#renderer/finder/found-results.tsx'
import { CARD } from '#renderer/model-form/source-picker.tsx'
import { Button } from '#renderer/ui/button.tsx'
import type { FoundImport } from '#shared/finder.ts'
import type { JobView } from '#shared/jobs.ts'
import { STEP } from './provider-steps.tsx'
import { StepHeading } from './step-heading.tsx'

interface FindStepProps {
  /** The test of what was imported. */
  job: JobView | undefined
  /** Ends the wizard, and then goes on. */
  leave: (then: () => void) => void
}

export function FindStep({ job, leave }: FindStepProps): ReactNode {
  const { t } = useTranslation()
  const [imported, setImported] = useState<FoundImport>()
  const showModels = (): void => leave(() => navigate('models'))
  const back = (
    <Button
      variant="ghost"
      icon={ArrowLeft}
      onClick={() => navigate('setup', ...(job ? ['find'] : []))}
      className="-ml-2"
    >
      {t('wizard.back')}
    </Button>
  )
  function showTest(result: FoundImport): void {
    setImported(result)
    if (result.job) redirect('setup', 'find', result.job.id)
    else showModels()
  }

  if (!job)
    return (
      <div className={STEP}>
        <StepHeading title={t('finder.title')} text={t('finder.text')} />
        <div className={`${CARD} flex min-h-0 flex-col`}>
          <Finder back={back} onImported={showTest} />
        </div>
      </div>
    )

  const count = job.tasks.filter(({ status }) => status === 'passed').length
  const state = job.status === 'running' ? 'testing' : count > 0 ? 'ready' : 'nonePassed'
  return (
    <div className={STEP}>
      <StepHeading key={state} title={t(`finder.${state}`, { count })} text={t(`finder.${state}Text`)} />
      <div className={`${CARD} flex min-h-0 flex-col`}>
        <FoundResults job={job} skipped={imported?.skipped} />
        <div className={FOOTER}>
          {state === 'nonePassed' && back}
          <Button onClick={showModels} className="ml-auto">
            {t('wizard.done')}
          </Button>
          <Button
            variant="primary"
            disabledReason={count === 0 && t('wizard.test.nonePassed')}
            onClick={() => leave(() => openPlayground())}
          >
            {t('models.openPlayground')}
            <ArrowRight size={14} />
          </Button>
        </div>
      </div>
    </div>
  )
}
