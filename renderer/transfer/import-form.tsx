import { useMutation } from '@tanstack/react-query'
import { type ReactNode, Suspense, useEffect, useEffectEvent, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { errorInfoOf } from '#renderer/core/error-info.ts'
import { queryClient } from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Input, Select } from '#renderer/ui/controls.tsx'
import { DialogForm } from '#renderer/ui/dialog-form.tsx'
import { ErrorNotice, useErrorWording } from '#renderer/ui/error-notice.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { PathField } from '#renderer/ui/path-field.tsx'
import type { ImportReport } from '#shared/transfer.ts'
import { ImportProgress } from './import-progress.tsx'
import { AddedLists, LeftOutLists } from './report-lists.tsx'

interface Source {
  path: string
  tenant?: string
  app_secret?: string
}

interface ImportFormProps {
  onImported: (report: ImportReport) => void
  onClose: () => void
}

export function ImportForm({ onImported, onClose }: ImportFormProps): ReactNode {
  const { t } = useTranslation()
  const word = useErrorWording()
  const workspace = useWorkspace()
  const [source, setSource] = useState<Source>({ path: '' })
  const [previewed, setPreviewed] = useState<{ source: Source; report: ImportReport }>()
  const run = useMutation({
    mutationFn: ({ from, dry_run }: { from: Source; dry_run: boolean }) =>
      api.transfer.importFile({ ...from, path: from.path.trim(), workspace, dry_run }),
    async onSuccess(report, { from, dry_run }) {
      if (dry_run) return setPreviewed({ source: from, report })
      await Promise.all(['models', 'workspaces'].map((topic) => queryClient.invalidateQueries({ queryKey: [topic] })))
      onImported(report)
    },
  })
  const { mutate: stop } = useMutation({ mutationFn: () => api.transfer.stopImport({ workspace }) })
  const stopOnClose = useEffectEvent(() => run.isPending && stop())
  useEffect(() => () => void stopOnClose(), [])
  const isStopped = errorInfoOf(run.error)?.code === 'MODEL_CANCELLED'
  const report = previewed?.source.path === source.path ? previewed.report : undefined
  // Only what has been previewed, exactly, can be imported.
  const ready = previewed?.source === source ? report : undefined
  const busy = run.isPending && t(run.variables.dry_run ? 'transfer.import.reading' : 'transfer.import.busy')
  const tenants = report && report.tenants.length > 1 ? report.tenants : undefined
  const asksSecret = report?.wants_secret || source.app_secret !== undefined
  const secretAtFault = asksSecret && errorInfoOf(run.error)?.field === 'app_secret'

  function lacking(): string | false {
    if (!source.path.trim()) return t('transfer.needsFile')
    if (tenants && source.tenant === undefined) return t('transfer.import.needsTenant')
    return ready?.models.length === 0 && ready.routes.length === 0 && t('transfer.import.nothing')
  }

  function edit(next: Source, thenPreview = false): void {
    if (busy) return
    setSource(next)
    if (thenPreview) run.mutate({ from: next, dry_run: true })
    else run.reset()
  }

  return (
    <DialogForm
      onSubmit={() => run.mutate({ from: source, dry_run: !ready })}
      status={
        busy ? (
          <ImportProgress label={busy} />
        ) : isStopped ? (
          <p className="text-muted">{t('transfer.import.stopped')}</p>
        ) : (
          ready && (
            <p className="text-muted">
              {lacking() ||
                t('transfer.import.summary', {
                  add: ready.models.length + ready.routes.length,
                  skip: ready.skipped.length,
                })}
            </p>
          )
        )
      }
      buttons={
        <>
          <Button onClick={busy ? () => stop() : onClose}>{t(busy ? 'transfer.import.stop' : 'common.cancel')}</Button>
          <Button type="submit" variant="primary" disabledReason={busy || lacking()}>
            {t(ready ? 'transfer.import.submit' : 'transfer.import.preview')}
          </Button>
        </>
      }
    >
      {!report && <p className="text-muted">{t('transfer.import.help')}</p>}
      <PathField label={t('transfer.file')} purpose="open" value={source.path} onChange={(path) => edit({ path })} />
      {tenants && (
        <Field label={t('transfer.import.tenant')} help={t('transfer.import.tenantHelp')}>
          {(control) => (
            <Select
              {...control}
              value={source.tenant ?? ''}
              onChange={({ target }) => edit({ ...source, tenant: target.value }, true)}
            >
              <option value="" disabled>
                {t('transfer.import.needsTenant')}
              </option>
              {tenants.map((tenant) => (
                <option key={tenant} value={tenant}>
                  {tenant}
                </option>
              ))}
            </Select>
          )}
        </Field>
      )}
      {asksSecret && (
        <Field label="APP_SECRET" help={t('transfer.import.secretHelp')} error={secretAtFault && word(run.error).hint}>
          {(control) => (
            <Input
              {...control}
              type="password"
              value={source.app_secret ?? ''}
              onChange={({ target }) => edit({ ...source, app_secret: target.value || undefined })}
            />
          )}
        </Field>
      )}
      {!secretAtFault && !isStopped && <ErrorNotice error={run.error} />}
      {report && (
        <Suspense>
          <LeftOutLists report={report}>
            <AddedLists report={report} />
          </LeftOutLists>
        </Suspense>
      )}
    </DialogForm>
  )
}
