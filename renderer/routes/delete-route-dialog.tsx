import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { ConfirmDeletion } from '#renderer/models/dependents.tsx'
import { api } from '#renderer/transport.ts'
import type { RouteView } from '#shared/fleet.ts'

export function DeleteRouteDialog({ route, onClose }: { route: RouteView; onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const remove = useMutation({ mutationFn: () => api.routes.remove({ workspace, id: route.id }), onSuccess: onClose })
  return (
    <ConfirmDeletion
      ids={[route.id]}
      title={t('routes.delete.title', { name: route.name })}
      text={t('routes.delete.text')}
      submit={t('routes.delete.submit')}
      action={remove}
      onConfirm={remove.mutate}
      onClose={onClose}
    />
  )
}
