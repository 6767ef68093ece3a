import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { DialogForm } from '#renderer/ui/dialog-form.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { PathField } from '#renderer/ui/path-field.tsx'
import { BUSY, Status } from '#renderer/ui/status.tsx'
import type { ActivityFilter } from '#shared/activity.ts'

export function ExportDialog({ filter, onClose }: { filter: ActivityFilter; onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const [path, setPath] = useState('')
  const running = useRef<AbortController>(null)
  useEffect(() => () => running.current?.abort(), [])
  const write = useMutation({
    mutationFn() {
      running.current = new AbortController()
      return api.activity.exportCsv({ ...filter, path: path.trim() }, { signal: running.current.signal })
    },
  })
  const { data: written } = write
  return (
    <Dialog title={t('activity.export.open')} shape="box" holdsInput onClose={onClose}>
      {written ? (
        <DialogForm
          key="written"
          onSubmit={onClose}
          buttons={
            <Button type="submit" variant="primary" autoFocus>
              {t('transfer.done')}
            </Button>
          }
        >
          <Notice tone="info" title={t('activity.export.done', { count: written.rows })}>
            <code className="text-xs select-all">{written.path}</code>
          </Notice>
        </DialogForm>
      ) : (
        <DialogForm
          onSubmit={() => write.mutate()}
          status={write.isPending && <Status {...BUSY}>{t('common.working')}</Status>}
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
          <p className="text-muted">{t('activity.export.text')}</p>
          <PathField
            label={t('transfer.file')}
            purpose="save"
            suggestedName="modelbay-calls.csv"
            value={path}
            onChange={setPath}
          />
          <ErrorNotice error={write.error} />
        </DialogForm>
      )}
    </Dialog>
  )
}
