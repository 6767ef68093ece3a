import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'

/** What a measured context window does to later calls, and the way to forget it once the server has been fixed. */
export function MeasuredWindow({ id, cut_at }: { id: string; cut_at?: number }): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const clear = useMutation({ mutationFn: () => api.models.edit({ workspace, id, patch: { measured_window: null } }) })
  return (
    <div className="mb-1 space-y-2">
      <div className="flex items-center justify-between gap-3">
        <p className="text-xs text-muted">
          {cut_at ? t('inspection.window.cut', { n: cut_at }) : t('inspection.window.measured')}
        </p>
        <Button onClick={() => clear.mutate()}>{t('inspection.window.clear')}</Button>
      </div>
      <ErrorNotice error={clear.error} />
    </div>
  )
}
