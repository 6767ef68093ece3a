import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { api } from '#renderer/transport.ts'
import { ConfirmDialog } from '#renderer/ui/confirm-dialog.tsx'
import { useWorkspaces } from './use-workspaces.ts'

export function RemoveWorkspaceDialog({ name, onClose }: { name: string; onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const count = useWorkspaces().find((workspace) => workspace.name === name)?.models ?? 0
  const remove = useMutation({
    mutationFn: () => api.workspaces.remove({ name, force: count > 0 }),
    onSuccess: onClose,
  })
  return (
    <ConfirmDialog
      title={t('workspaces.remove.title', { name })}
      text={t('workspaces.remove.text', { count })}
      submit={t('workspaces.remove.submit')}
      action={remove}
      onConfirm={remove.mutate}
      onClose={onClose}
    />
  )
}
