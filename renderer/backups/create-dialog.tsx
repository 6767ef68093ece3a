import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { errorInfoOf } from '#renderer/core/error-info.ts'
import { download } from '#renderer/core/file-exchange.ts'
import { queryClient } from '#renderer/core/queries.ts'
import { useClosing } from '#renderer/core/use-closing.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Checkbox, Input, Select } from '#renderer/ui/controls.tsx'
import { DialogForm } from '#renderer/ui/dialog-form.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { ErrorNotice, useErrorWording } from '#renderer/ui/error-notice.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { PathField, useHasPaths } from '#renderer/ui/path-field.tsx'
import { type BackupFile, MIN_PASSPHRASE_LENGTH } from '#shared/backups.ts'
import { CopyProgress } from './copy-progress.tsx'

const BLANK = { path: '', downloads: false, encrypts: false, passphrase: '', again: '' }

interface CreateDialogProps {
  onCreated: (backup: BackupFile) => void
  onClose: () => void
}

export function CreateDialog({ onCreated, onClose }: CreateDialogProps): ReactNode {
  const { t } = useTranslation()
  const word = useErrorWording()
  const [values, setValues] = useState(BLANK)
  const [submitted, setSubmitted] = useState(false)
  const { path, downloads, encrypts, passphrase, again } = values
  const hasPaths = useHasPaths()
  const closing = useClosing()
  const create = useMutation({
    mutationFn() {
      const signal = closing()
      const write = (to?: string): Promise<BackupFile> =>
        api.backups.create({ path: to, ...(encrypts && { passphrase }) }, { signal })
      if (downloads) return download(`modelbay-${new Date().toISOString().slice(0, 10)}.db`, write, signal)
      return write(path.trim() || undefined)
    },
    async onSuccess(backup) {
      await queryClient.invalidateQueries({ queryKey: ['backups'] })
      onCreated(backup)
      onClose()
    },
  })
  const busy = create.isPending && t('backups.create.busy')
  const pathAtFault = hasPaths && errorInfoOf(create.error)?.field === 'path'
  const faults = {
    passphrase: passphrase.length < MIN_PASSPHRASE_LENGTH && t('backups.create.short', { min: MIN_PASSPHRASE_LENGTH }),
    again: again !== passphrase && t('backups.create.differs'),
  }

  function edit(change: Partial<typeof BLANK>): void {
    if (busy) return
    create.reset()
    setSubmitted(false)
    setValues({ ...values, ...change })
  }

  function submit(): void {
    setSubmitted(true)
    if (!encrypts || !Object.values(faults).some(Boolean)) create.mutate()
  }

  return (
    <Dialog title={t('backups.create.title')} shape="box" holdsInput onClose={onClose}>
      <DialogForm
        onSubmit={submit}
        status={busy && <CopyProgress label={busy} />}
        buttons={
          <>
            <Button onClick={onClose}>{t('common.cancel')}</Button>
            <Button type="submit" variant="primary" disabledReason={busy}>
              {t('backups.create.submit')}
            </Button>
          </>
        }
      >
        {hasPaths ? (
          <PathField
            label={t('backups.create.path')}
            purpose="save"
            placeholder={t('backups.create.dataFolder')}
            value={path}
            onChange={(chosen) => edit({ path: chosen })}
            error={pathAtFault && word(create.error).hint}
          />
        ) : (
          <Field label={t('backups.create.place')}>
            {(control) => (
              <Select
                {...control}
                value={downloads ? 'download' : 'folder'}
                onChange={({ target }) => edit({ downloads: target.value === 'download' })}
              >
                <option value="folder">{t('backups.create.inFolder')}</option>
                <option value="download">{t('backups.create.asDownload')}</option>
              </Select>
            )}
          </Field>
        )}
        <div>
          <Checkbox checked={encrypts} onChange={({ target }) => edit({ encrypts: target.checked })}>
            <span className="font-medium">{t('backups.create.encrypt')}</span>
          </Checkbox>
          <p className="pl-5.5 text-muted">{t('backups.create.encryptHelp')}</p>
        </div>
        {encrypts && (
          <div className="grid grid-cols-2 gap-x-3 gap-y-1.5 pl-5.5">
            {(['passphrase', 'again'] as const).map((name) => (
              <Field key={name} label={t(`backups.${name}`)} error={submitted && faults[name]}>
                {(control) => (
                  <Input
                    {...control}
                    type="password"
                    autoComplete="new-password"
                    value={values[name]}
                    onChange={({ target }) => edit({ [name]: target.value })}
                  />
                )}
              </Field>
            ))}
            <p className="col-span-2 text-xs text-muted">{t('backups.create.passphraseHelp')}</p>
          </div>
        )}
        {!pathAtFault && <ErrorNotice error={create.error} />}
      </DialogForm>
    </Dialog>
  )
}
