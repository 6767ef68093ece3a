import { type ReactNode, useEffect, useRef } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '#renderer/ui/button.tsx'
import { DialogForm } from '#renderer/ui/dialog-form.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import type { ModelView } from '#shared/models.ts'
import { Consequences, ReplacementProgress } from './replacement-progress.tsx'
import type { ProviderEdit } from './use-provider-edit.ts'

interface EditFrameProps {
  edit: ProviderEdit
  /** The models whose URL or credentials the edit changes. */
  affected: ModelView[]
  /** The main button's words where models are in service, and where none is. */
  labels: { tested: string; untested: string }
  /** Why the edit cannot be sent yet. */
  incomplete?: string | false
  onSubmit: (tested: boolean) => void
  onClose: () => void
  /** The fields. */
  children: ReactNode
}

/** What every edit of a provider shares: Test and replace, its progress, and the price of saving without it. */
export function EditFrame({
  edit,
  affected,
  labels,
  incomplete,
  onSubmit,
  onClose,
  children,
}: EditFrameProps): ReactNode {
  const { t } = useTranslation()
  const { job, isPending } = edit
  const serving = affected.filter(({ in_service }) => in_service).map(({ id }) => id)
  const resting = affected.filter(({ in_service, trust_status }) => !in_service && trust_status !== 'unverified')
  const tested = serving.length > 0
  const running = job?.status === 'running'
  const disabledReason = (running && t('verification.underWay')) || (isPending && t('form.saving')) || incomplete
  const progress = useRef<HTMLDivElement>(null)
  const stage = job && `${job.id} ${job.status}`
  useEffect(() => {
    if (stage) progress.current?.scrollIntoView({ block: 'nearest' })
  }, [stage])

  return (
    <DialogForm
      onSubmit={() => disabledReason || onSubmit(tested)}
      buttons={
        <>
          <Button variant="ghost" onClick={onClose}>
            {t(running ? 'providers.edit.hide' : 'common.cancel')}
          </Button>
          {tested && (
            <Button disabledReason={disabledReason} onClick={() => onSubmit(false)}>
              {t('providers.edit.saveUntested')}
            </Button>
          )}
          <Button type="submit" variant="primary" disabledReason={disabledReason}>
            {tested ? labels.tested : labels.untested}
          </Button>
        </>
      }
    >
      {/* A pass would discard whatever was typed during the test. */}
      <div inert={running} className="space-y-3.5 inert:opacity-60">
        {children}
      </div>
      {job && (
        <div ref={progress} className="scroll-my-5">
          <ReplacementProgress job={job} dismissible={false} />
        </div>
      )}
      {tested && !running && !job?.summary.can_accept_partial && (
        <Notice tone="info" title={t('providers.edit.tests', { count: serving.length })}>
          <Consequences ids={serving} text={t('providers.edit.endsService', { count: serving.length })} />
        </Notice>
      )}
      {resting.length > 0 && <Notice tone="warn">{t('providers.edit.endsTrust', { count: resting.length })}</Notice>}
    </DialogForm>
  )
}
