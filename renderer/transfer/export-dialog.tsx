import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { SaveDialog } from '#renderer/ui/save-dialog.tsx'
import { decompress } from '#shared/compressed.ts'
import { EXPORT_FORMATS, type ExportFormat } from '#shared/transfer.ts'
import { LeftOutLists, VariableList } from './report-lists.tsx'

const FILE_NAMES: Record<ExportFormat, string> = { modelbay: 'modelbay.json', litellm: 'config.yaml' }

export function ExportDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const [format, setFormat] = useState<ExportFormat>('modelbay')
  return (
    <SaveDialog
      title={t('transfer.export.title', { workspace })}
      suggestedName={FILE_NAMES[format]}
      write={async (target, signal) =>
        decompress(await api.transfer.exportFile({ workspace, format, ...target }, { signal }))
      }
      headline={({ providers, models, routes }) =>
        t('transfer.export.done', {
          providers: t('transfer.providers', { count: providers }),
          models: t('workspaces.models', { count: models }),
          routes: t('routes.count', { count: routes }),
        })
      }
      details={(report) => (
        <>
          <VariableList title={t('transfer.export.variables')} variables={report.variables} />
          <LeftOutLists report={report} />
        </>
      )}
      onClose={onClose}
    >
      <fieldset>
        <legend className="mb-1 font-medium">{t('transfer.export.format')}</legend>
        <div className="divide-y rounded-lg border">
          {EXPORT_FORMATS.map((id) => (
            <label key={id} className="flex gap-2.5 px-3 py-2">
              <input
                type="radio"
                name="format"
                checked={id === format}
                onChange={() => setFormat(id)}
                className="mt-0.75 size-3.5 shrink-0"
              />
              <span>
                <span className="block font-medium">{t(`transfer.export.${id}.name`)}</span>
                <span className="block text-xs text-muted">{t(`transfer.export.${id}.help`)}</span>
              </span>
            </label>
          ))}
        </div>
      </fieldset>
    </SaveDialog>
  )
}
