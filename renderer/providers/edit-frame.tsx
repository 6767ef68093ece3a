import { type ReactNode, useEffect, useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '#renderer/ui/button.tsx'
import { ConfirmDialog } from '#renderer/ui/confirm-dialog.tsx'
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

/** What every edit of a provider shares: Test and replace, its progress, and the warning about saving without it. */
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
  const trustedOutOfService = affected.filter(
    ({ in_service, trust_status }) => !in_service && trust_status !== 'unverified',
  )
  const tested = serving.length > 0
  const running = job?.status === 'running'
  const disabledReason = (running && t('verification.underWay')) || (isPending && t('form.saving')) || incomplete
  const [confirming, setConfirming] = useState(false)
  const progress = useRef<HTMLDivElement>(null)
  const stage = job && `${job.id} ${job.status}`
  useEffect(() => {
    if (stage) progress.current?.scrollIntoView({ block: 'nearest' })
    // The field that had the focus has become inert.
    if (running) progress.current?.focus()
  }, [stage, running])

  return (
    <DialogForm
      onSubmit={() => disabledReason || onSubmit(tested)}
      notes={
        <>
          {trustedOutOfService.length > 0 && (
            <Notice tone="warn">{t('providers.edit.endsTrust', { count: trustedOutOfService.length })}</Notice>
          )}
          {tested && !job && (
            <p className="text-xs text-muted">{t('providers.edit.tests', { count: serving.length })}</p>
          )}
        </>
      }
      buttons={
        <>
          <Button variant="ghost" onClick={onClose}>
            {t(running ? 'providers.edit.hide' : 'common.cancel')}
          </Button>
          {tested && (
            <Button disabledReason={disabledReason} onClick={() => setConfirming(true)}>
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
        <div ref={progress} tabIndex={-1} className="scroll-my-5 outline-none">
          <ReplacementProgress job={job} dismissible={false} />
        </div>
      )}
      {confirming && (
        <ConfirmDialog
          title={t('providers.edit.untestedTitle', { count: serving.length })}
          text={t('providers.edit.endsService', { count: serving.length })}
          submit={t('providers.edit.saveAnyway')}
          onConfirm={() => {
            setConfirming(false)
            onSubmit(false)
          }}
          onClose={() => setConfirming(false)}
        >
          <Consequences ids={serving} />
        </ConfirmDialog>
      )}
    </DialogForm>
  )
}
