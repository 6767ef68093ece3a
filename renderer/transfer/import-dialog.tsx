import { type ReactNode, Suspense, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { Dialog } from '#renderer/ui/dialog.tsx'
import type { ImportReport } from '#shared/transfer.ts'
import { ImportForm } from './import-form.tsx'
import { Imported } from './imported.tsx'

export function ImportDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const [report, setReport] = useState<ImportReport>()
  return (
    <Dialog title={t('transfer.import.title', { workspace })} shape="box" holdsInput onClose={onClose}>
      <Suspense>
        {report ? (
          <Imported report={report} onClose={onClose} />
        ) : (
          <ImportForm onImported={setReport} onClose={onClose} />
        )}
      </Suspense>
    </Dialog>
  )
}
