import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { useWorkspaces } from './use-workspaces.ts'

export function RemoveWorkspaceDialog({ name, onClose }: { name: string; onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const count = useWorkspaces().find((workspace) => workspace.name === name)?.models ?? 0
  const remove = useMutation({
    mutationFn: () => api.workspaces.remove({ name, force: count > 0 }),
    onSuccess: onClose,
  })
  return (
    <Dialog title={t('workspaces.remove.title', { name })} shape="alert" onClose={onClose}>
      <div className="space-y-4 p-5">
        <p className="text-muted">{t('workspaces.remove.text', { count })}</p>
        <ErrorNotice error={remove.error} />
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>{t('common.cancel')}</Button>
          <Button
            variant="danger"
            disabledReason={remove.isPending && t('common.working')}
            onClick={() => remove.mutate()}
          >
            {t('workspaces.remove.submit')}
          </Button>
        </div>
      </div>
    </Dialog>
  )
}
