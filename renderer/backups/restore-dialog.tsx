import { useMutation, useQuery } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { isStoreRefusal } from '#renderer/core/error-info.ts'
import type { ChosenFile } from '#renderer/core/file-exchange.ts'
import { FROM_STORE, queryClient } from '#renderer/core/queries.ts'
import { navigate } from '#renderer/core/route.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { DialogForm } from '#renderer/ui/dialog-form.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { useChosenFile } from '#renderer/ui/file-field.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { Fact } from '#renderer/ui/page.tsx'
import type { Restored } from '#shared/backups.ts'
import { ChooseStep } from './choose-step.tsx'
import { ConfirmStep, type RestoreInput } from './confirm-step.tsx'

export interface RestoreRequest {
  /** Without one, the dialog asks. */
  path?: string
  onRestored?: () => void
}

export function RestoreDialog({ path, onRestored, onClose }: RestoreRequest & { onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const [backup, setBackup] = useState<ChosenFile | undefined>(path ? { path, name: path } : undefined)
  const [file, setFile] = useChosenFile()
  const restore = useMutation({
    mutationFn: ({ signal, ...input }: RestoreInput) => api.backups.restore(input, { signal }),
    onSuccess() {
      void queryClient.invalidateQueries(FROM_STORE)
      onRestored?.()
    },
  })

  function back(): void {
    restore.reset()
    setBackup(undefined)
  }

  function step(): ReactNode {
    if (restore.data) return <Outcome restored={restore.data} onClose={onClose} />
    if (backup) return <ConfirmStep backup={backup} restore={restore} onBack={back} />
    return <ChooseStep file={file} onFile={setFile} onChoose={setBackup} onClose={onClose} />
  }

  return (
    <Dialog
      title={t(restore.data ? 'backups.restored.title' : 'backups.restore.title')}
      shape="box"
      holdsInput
      onClose={() => restore.isPending || onClose()}
    >
      {step()}
    </Dialog>
  )
}

function Outcome({ restored, onClose }: { restored: Restored; onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const { models, waiting_for_keys, replaced } = restored
  // A damaged file is moved aside, and the core may still have it open.
  const reread = useQuery({ queryKey: ['restored'], queryFn: () => api.settings.get(), gcTime: 0 })
  function enterKeys(): void {
    navigate('models')
    onClose()
  }
  return (
    <DialogForm
      onSubmit={onClose}
      buttons={
        <Button type="submit" variant="primary" autoFocus>
          {t('backups.restored.done')}
        </Button>
      }
    >
      <dl>
        <Fact label={t('models.title')}>{models}</Fact>
        {replaced && (
          <Fact label={t('backups.restored.replaced')}>
            <code className="text-xs select-all">{replaced}</code>
          </Fact>
        )}
      </dl>
      {isStoreRefusal(reread.error) && <Notice tone="warn">{t('backups.restored.restart')}</Notice>}
      {waiting_for_keys > 0 && (
        <Notice tone="warn" action={<Button onClick={enterKeys}>{t('models.waiting.goTo')}</Button>}>
          {t('models.waiting.title', { count: waiting_for_keys })}
        </Notice>
      )}
    </DialogForm>
  )
}
