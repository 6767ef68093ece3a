import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import type { RouteView } from '#shared/fleet.ts'

export function DeleteRouteDialog({ route, onClose }: { route: RouteView; onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const remove = useMutation({ mutationFn: () => api.routes.remove({ workspace, id: route.id }), onSuccess: onClose })
  return (
    <Dialog title={t('routes.delete.title', { name: route.name })} shape="alert" onClose={onClose}>
      <div className="space-y-4 p-5">
        <p className="text-muted">{t('routes.delete.text')}</p>
        <ErrorNotice error={remove.error} />
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>{t('common.cancel')}</Button>
          <Button
            variant="danger"
            disabledReason={remove.isPending && t('common.working')}
            onClick={() => remove.mutate()}
          >
            {t('routes.delete.submit')}
          </Button>
        </div>
      </div>
    </Dialog>
  )
}
