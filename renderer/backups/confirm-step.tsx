import { type UseMutationResult, useQuery } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { errorInfoOf } from '#renderer/core/error-info.ts'
import type { ChosenFile } from '#renderer/core/file-exchange.ts'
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
import { OutlineTable } from './outline-table.tsx'

export type RestoreInput = Parameters<typeof api.backups.restore>[0] & { signal: AbortSignal }

interface ConfirmStepProps {
  backup: ChosenFile
  restore: UseMutationResult<Restored, Error, RestoreInput>
  onBack: () => void
}

/** Reads the backup, and says what restoring it would do before anything is replaced. */
export function ConfirmStep({ backup: { path, name }, restore, onBack }: ConfirmStepProps): ReactNode {
  const { t } = useTranslation()
  const word = useErrorWording()
  const [typed, setTyped] = useState('')
  /** The passphrase last tried on an encrypted file. */
  const [tried, setTried] = useState<string>()
  const [forgotten, setForgotten] = useState(false)
  const [stopping, setStopping] = useState<AbortController>()
  const inspection = useQuery({
    queryKey: ['inspect', path, tried],
    queryFn: ({ signal }) => api.backups.inspect({ path, passphrase: tried }, { signal }),
    gcTime: 0,
  })
  const outline = inspection.data
  const isLocked = !outline && (tried !== undefined || isAboutPassphrase(inspection.error))
  const keys = outline?.keys === 'passphrase' && tried !== undefined ? 'here' : outline?.keys
  // An older backup is readable, and locks only its keys.
  const needsPassphrase = isLocked || (keys === 'passphrase' && !forgotten)
  const withoutKeys = keys === 'lost' || forgotten
  const isStopped = restore.isError && stopping?.signal.aborted
  const error = isStopped ? null : (restore.error ?? inspection.error)
  const busy = restore.isPending && t('backups.restore.busy')
  const checking = inspection.isPending && t('backups.restore.checking')
  const lacking = needsPassphrase && !typed && t('backups.restore.needsPassphrase')

  function submit(): void {
    if (isLocked) return typed === tried ? void inspection.refetch() : setTried(typed)
    const controller = new AbortController()
    setStopping(controller)
    const passphrase = needsPassphrase ? typed : tried
    restore.mutate({ path, passphrase, without_keys: withoutKeys, signal: controller.signal })
  }

  function forget(checked: boolean): void {
    if (busy) return
    restore.reset()
    setForgotten(checked)
  }

  return (
    <DialogForm
      onSubmit={submit}
      status={busy ? <CopyProgress label={busy} /> : checking && <Status {...BUSY}>{checking}</Status>}
      buttons={
        <>
          <Button autoFocus onClick={busy ? () => stopping?.abort() : onBack}>
            {t(busy ? 'backups.restore.stop' : 'wizard.back')}
          </Button>
          {isLocked && (
            <Button type="submit" variant="primary" disabledReason={checking || lacking}>
              {t('backups.restore.unlock')}
            </Button>
          )}
          {outline && (
            <Button type="submit" variant="danger" disabledReason={busy || lacking}>
              {t(withoutKeys ? 'backups.restore.submitWithoutKeys' : 'backups.restore.submit')}
            </Button>
          )}
        </>
      }
    >
      {isStopped && (
        <Notice tone="info" title={t('backups.restore.stopped')}>
          {t('backups.restore.stoppedText')}
        </Notice>
      )}
      <dl>
        <Fact label={t('backups.file')}>
          <code className="text-xs">{name}</code>
        </Fact>
        {keys && <Fact label={t('backups.keys.title')}>{t(`backups.keys.${keys}`)}</Fact>}
      </dl>
      {isLocked && <p>{t('backups.restore.encrypted')}</p>}
      {outline && <p>{t('backups.restore.replaces')}</p>}
      {outline && <OutlineTable outline={outline} />}
      {needsPassphrase && (
        <Field
          label={t('backups.passphrase')}
          error={errorInfoOf(error)?.reason === 'passphrase_wrong' && word(error).hint}
        >
          {(control) => (
            <Input
              {...control}
              type="password"
              autoFocus={!typed}
              value={typed}
              onChange={({ target }) => setTyped(target.value)}
            />
          )}
        </Field>
      )}
      {keys === 'passphrase' && (
        <Checkbox checked={forgotten} onChange={({ target }) => forget(target.checked)}>
          {t('backups.restore.forgotten')}
        </Checkbox>
      )}
      {withoutKeys && (
        <Notice tone="warn" title={t('backups.restore.willWait')}>
          {t('backups.restore.willWaitText')}
        </Notice>
      )}
      {!(needsPassphrase && isAboutPassphrase(error)) && <ErrorNotice error={error} />}
    </DialogForm>
  )
}

function isAboutPassphrase(error: unknown): boolean {
  return errorInfoOf(error)?.field === 'passphrase'
}
