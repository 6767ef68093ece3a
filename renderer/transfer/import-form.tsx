import { useMutation } from '@tanstack/react-query'
import { type ReactNode, Suspense, useEffect, useEffectEvent, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { errorInfoOf } from '#renderer/core/error-info.ts'
import type { ChosenFile } from '#renderer/core/file-exchange.ts'
import { queryClient } from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Input, Select } from '#renderer/ui/controls.tsx'
import { DialogForm } from '#renderer/ui/dialog-form.tsx'
import { ErrorNotice, useErrorWording } from '#renderer/ui/error-notice.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { FileField, useChosenFile } from '#renderer/ui/file-field.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { decompress } from '#shared/compressed.ts'
import type { ImportReport } from '#shared/transfer.ts'
import { ImportProgress } from './import-progress.tsx'
import { AddedLists, ImportVariables, LeftOutLists } from './report-lists.tsx'

interface Source {
  path: string
  tenant?: string
  app_secret?: string
}

interface Run {
  from: Source
  /** The digest of the preview to carry out. Without one, the run is a preview. */
  previewed?: string
  /** This preview replaces one that no longer held when Import was pressed. */
  isRenewed?: boolean
}

interface ImportFormProps {
  onImported: (report: ImportReport) => void
  onClose: () => void
}

function countChanges({ providers, models, routes, changed_routes, roles }: ImportReport): {
  add: number
  change: number
} {
  const count = (wanted: string): number => providers.filter(({ change }) => change === wanted).length
  const add = count('added') + models.length + routes.length
  // Roles come with what is added, and are counted only where they are all that the file brings.
  return { add, change: count('filled') + changed_routes.length + (add === 0 ? roles.length : 0) }
}

export function ImportForm({ onImported, onClose }: ImportFormProps): ReactNode {
  const { t } = useTranslation()
  const word = useErrorWording()
  const workspace = useWorkspace()
  const [file, setFile] = useChosenFile()
  const [source, setSource] = useState<Source>({ path: '' })
  const [preview, setPreview] = useState<{ source: Source; report: ImportReport }>()
  const run = useMutation({
    mutationFn: async ({ from, previewed }: Run) =>
      decompress(await api.transfer.importFile({ ...from, workspace, previewed, dry_run: !previewed })),
    async onSuccess(report, { from }) {
      if (report.dry_run) return setPreview({ source: from, report })
      await Promise.all(['models', 'workspaces'].map((topic) => queryClient.invalidateQueries({ queryKey: [topic] })))
      onImported(report)
    },
  })
  const { mutate: stop } = useMutation({ mutationFn: () => api.transfer.stopImport({ workspace }) })
  const stopOnClose = useEffectEvent(() => run.isPending && stop())
  useEffect(() => () => void stopOnClose(), [])
  const isStopped = errorInfoOf(run.error)?.code === 'MODEL_CANCELLED'
  const report = preview?.source.path === source.path ? preview.report : undefined
  // Only what has been previewed, exactly, can be imported.
  const ready = preview?.source === source ? report : undefined
  const counts = ready && countChanges(ready)
  const busy = run.isPending && t(run.variables.previewed ? 'transfer.import.busy' : 'transfer.import.reading')
  const tenants = report && report.tenants.length > 1 ? report.tenants : undefined
  const asksSecret = report?.wants_secret || source.app_secret !== undefined
  const secretAtFault = asksSecret && errorInfoOf(run.error)?.field === 'app_secret'

  function lacking(): string | false {
    if (!source.path.trim()) return t('transfer.needsFile')
    if (tenants && source.tenant === undefined) return t('transfer.import.needsTenant')
    return counts?.add === 0 && counts.change === 0 && t('transfer.import.nothing')
  }

  function edit(next: Source, thenPreview = false): void {
    if (busy) return
    setSource(next)
    if (thenPreview) run.mutate({ from: next })
    else run.reset()
  }

  function choose(chosen: ChosenFile): void {
    if (busy) return chosen.release?.()
    setFile(chosen)
    edit({ path: chosen.path })
  }

  function previewIfChanged(error: Error): void {
    if (errorInfoOf(error)?.reason !== 'import_changed') return
    setPreview(undefined)
    run.mutate({ from: source, isRenewed: true })
  }

  return (
    <DialogForm
      onSubmit={() => run.mutate({ from: source, previewed: ready?.digest }, { onError: previewIfChanged })}
      status={
        busy ? (
          <ImportProgress label={busy} />
        ) : isStopped ? (
          <p className="text-muted">{t('transfer.import.stopped')}</p>
        ) : (
          ready && (
            <p className="text-muted">
              {lacking() ||
                t(counts?.change ? 'transfer.import.summaryWithChanges' : 'transfer.import.summary', {
                  ...counts,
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
      <FileField label={t('transfer.file')} value={file} onChange={choose} />
      {run.variables?.isRenewed && <Notice tone="warn">{t('reasons.import_changed')}</Notice>}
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
          <ImportVariables report={report} />
          <AddedLists report={report} />
          <LeftOutLists report={report} />
        </Suspense>
      )}
    </DialogForm>
  )
}
