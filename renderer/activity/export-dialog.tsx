import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { api } from '#renderer/transport.ts'
import { SaveDialog } from '#renderer/ui/save-dialog.tsx'
import type { ActivityFilter } from '#shared/activity.ts'

export function ExportDialog({ filter, onClose }: { filter: ActivityFilter; onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  return (
    <SaveDialog
      title={t('activity.export.open')}
      suggestedName="modelbay-calls.csv"
      write={(target, signal) => api.activity.exportCsv({ ...filter, ...target }, { signal })}
      headline={({ rows }) => t('activity.export.done', { count: rows })}
      onClose={onClose}
    >
      <p className="text-muted">{t('activity.export.text')}</p>
    </SaveDialog>
  )
}
