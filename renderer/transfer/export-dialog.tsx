import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { DialogForm } from '#renderer/ui/dialog-form.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { PathField } from '#renderer/ui/path-field.tsx'
import { EXPORT_FORMATS, type ExportFormat } from '#shared/transfer.ts'
import { LeftOutLists } from './report-lists.tsx'

const FILE_NAMES: Record<ExportFormat, string> = { modelbay: 'modelbay.json', litellm: 'config.yaml' }

export function ExportDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const [format, setFormat] = useState<ExportFormat>('modelbay')
  const [path, setPath] = useState('')
  const write = useMutation({ mutationFn: () => api.transfer.exportFile({ workspace, format, path: path.trim() }) })
  const { data: report } = write
  return (
    <Dialog title={t('transfer.export.title', { workspace })} shape="box" holdsInput onClose={onClose}>
      {report ? (
        <DialogForm
          key="report"
          onSubmit={onClose}
          buttons={
            <Button type="submit" variant="primary" autoFocus>
              {t('transfer.done')}
            </Button>
          }
        >
          <Notice
            tone="info"
            title={t('transfer.export.done', {
              models: t('workspaces.models', { count: report.models }),
              routes: t('routes.count', { count: report.routes }),
            })}
          >
            <code className="text-xs select-all">{report.path}</code>
          </Notice>
          <LeftOutLists report={report} />
        </DialogForm>
      ) : (
        <DialogForm
          onSubmit={() => write.mutate()}
          buttons={
            <>
              <Button onClick={onClose}>{t('common.cancel')}</Button>
              <Button
                type="submit"
                variant="primary"
                disabledReason={write.isPending ? t('common.working') : !path.trim() && t('transfer.needsFile')}
              >
                {t('transfer.export.submit')}
              </Button>
            </>
          }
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
          <PathField
            label={t('transfer.file')}
            purpose="save"
            suggestedName={FILE_NAMES[format]}
            value={path}
            onChange={setPath}
          />
          <ErrorNotice error={write.error} />
        </DialogForm>
      )}
    </Dialog>
  )
}
