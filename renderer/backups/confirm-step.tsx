import { type UseMutationResult, useQuery } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { errorInfoOf } from '#renderer/core/error-info.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Checkbox, Input } from '#renderer/ui/controls.tsx'
import { DialogForm } from '#renderer/ui/dialog-form.tsx'
import { ErrorNotice, useErrorWording } from '#renderer/ui/error-notice.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { Fact } from '#renderer/ui/page.tsx'
import { BUSY, Status } from '#renderer/ui/status.tsx'
import type { Restored } from '#shared/backups.ts'
import { CopyProgress } from './copy-progress.tsx'

export type RestoreInput = Parameters<typeof api.backups.restore>[0]

interface ConfirmStepProps {
  path: string
  restore: UseMutationResult<Restored, Error, RestoreInput>
  onBack: () => void
}

/** Reads the backup, and says what restoring it would do before anything is replaced. */
export function ConfirmStep({ path, restore, onBack }: ConfirmStepProps): ReactNode {
  const { t } = useTranslation()
  const word = useErrorWording()
  const [passphrase, setPassphrase] = useState('')
  const [forgotten, setForgotten] = useState(false)
  const inspection = useQuery({ queryKey: ['inspect', path], queryFn: () => api.backups.inspect({ path }), gcTime: 0 })
  const outline = inspection.data
  const withoutKeys = outline?.keys === 'lost' || forgotten
  const needsPassphrase = outline?.keys === 'passphrase' && !forgotten
  const passphraseAtFault = needsPassphrase && errorInfoOf(restore.error)?.field === 'passphrase'
  const busy = restore.isPending && t('backups.restore.busy')

  function forget(checked: boolean): void {
    if (busy) return
    restore.reset()
    setForgotten(checked)
  }

  return (
    <DialogForm
      onSubmit={() => restore.mutate({ path, without_keys: withoutKeys, ...(needsPassphrase && { passphrase }) })}
      status={
        busy ? (
          <CopyProgress label={busy} />
        ) : (
          inspection.isPending && <Status {...BUSY}>{t('backups.restore.checking')}</Status>
        )
      }
      buttons={
        <>
          <Button autoFocus disabledReason={busy} onClick={onBack}>
            {t('wizard.back')}
          </Button>
          {outline && (
            <Button
              type="submit"
              variant="danger"
              disabledReason={busy || (needsPassphrase && !passphrase && t('backups.restore.needsPassphrase'))}
            >
              {t(withoutKeys ? 'backups.restore.submitWithoutKeys' : 'backups.restore.submit')}
            </Button>
          )}
        </>
      }
    >
      <dl>
        <Fact label={t('backups.file')}>
          <code className="text-xs">{path}</code>
        </Fact>
        {outline && <Fact label={t('models.title')}>{outline.models}</Fact>}
        {outline && <Fact label={t('backups.keys.title')}>{t(`backups.keys.${outline.keys}`)}</Fact>}
      </dl>
      {outline && <p>{t('backups.restore.replaces')}</p>}
      {outline?.keys === 'passphrase' && (
        <div className="space-y-1.5">
          {needsPassphrase && (
            <Field label={t('backups.passphrase')} error={passphraseAtFault && word(restore.error).hint}>
              {(control) => (
                <Input
                  {...control}
                  type="password"
                  autoFocus={!passphrase}
                  value={passphrase}
                  onChange={({ target }) => setPassphrase(target.value)}
                />
              )}
            </Field>
          )}
          <Checkbox checked={forgotten} onChange={({ target }) => forget(target.checked)}>
            {t('backups.restore.forgotten')}
          </Checkbox>
        </div>
      )}
      {withoutKeys && (
        <Notice tone="warn" title={t('backups.restore.willWait')}>
          {t('backups.restore.willWaitText')}
        </Notice>
      )}
      {!passphraseAtFault && <ErrorNotice error={restore.error ?? inspection.error} />}
    </DialogForm>
  )
}
