import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { FROM_STORE, queryClient } from '#renderer/core/queries.ts'
import { navigate } from '#renderer/core/route.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { DialogForm } from '#renderer/ui/dialog-form.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { BUSY, Status } from '#renderer/ui/status.tsx'

export function ResetKeyDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const reset = useMutation({
    mutationFn: () => api.backups.resetMasterKey(),
    async onSuccess({ waiting_for_keys }) {
      await queryClient.invalidateQueries(FROM_STORE)
      onClose()
      if (waiting_for_keys > 0) navigate('models')
    },
  })
  const busy = reset.isPending && t('settings.reset.busy')
  return (
    <Dialog title={t('settings.reset.title')} shape="box" onClose={() => busy || onClose()}>
      <DialogForm
        onSubmit={() => reset.mutate()}
        status={busy && <Status {...BUSY}>{busy}</Status>}
        buttons={
          <>
            <Button disabledReason={busy} onClick={onClose}>
              {t('common.cancel')}
            </Button>
            <Button type="submit" variant="danger" disabledReason={busy}>
              {t('settings.reset.submit')}
            </Button>
          </>
        }
      >
        <div>
          <h3 className="font-medium">{t('settings.reset.lost')}</h3>
          <ul className="mt-1 list-disc space-y-0.5 pl-5 text-muted">
            {(['keys', 'proxy', 'trust'] as const).map((loss) => (
              <li key={loss}>{t(`settings.reset.loses.${loss}`)}</li>
            ))}
          </ul>
        </div>
        <div>
          <h3 className="font-medium">{t('settings.reset.kept')}</h3>
          <p className="mt-1 text-muted">{t('settings.reset.keeps')}</p>
        </div>
        <Notice tone="warn">{t('settings.reset.lastResort')}</Notice>
        <ErrorNotice error={reset.error} />
      </DialogForm>
    </Dialog>
  )
}
