import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useModels, useProviders } from '#renderer/core/queries.ts'
import { navigate, providerRoute } from '#renderer/core/route.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { DialogForm } from '#renderer/ui/dialog-form.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { joinSentences } from '#shared/sentences.ts'
import type { ImportReport } from '#shared/transfer.ts'
import { ImportVariables, LeftOutLists } from './report-lists.tsx'

/** What an import added, and the steps that put it in service. */
export function Imported({ report, onClose }: { report: ImportReport; onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const names = new Set(report.models.map(({ name }) => name))
  const { added = [], filled = [] } = Object.groupBy(report.providers, ({ change }) => change)
  const filledNames = new Set(filled.map(({ name }) => name))
  const models = useModels().filter(({ name, provider }) => names.has(name) || filledNames.has(provider))
  const ids = models.filter(({ key_status }) => key_status !== 'missing').map(({ id }) => id)
  const waiting = report.providers.filter(({ key_status }) => key_status === 'missing')
  const next = useProviders().find(({ name }) => name === waiting[0]?.name)
  const test = useMutation({
    mutationFn: () => api.verification.startMany({ workspace, ids }),
    onSuccess: () => navigate('models'),
  })
  return (
    <DialogForm
      onSubmit={() => navigate('models')}
      buttons={
        <>
          <Button onClick={onClose}>{t('transfer.done')}</Button>
          <Button type="submit" autoFocus>
            {t('wizard.done')}
          </Button>
        </>
      }
    >
      <p role="status" className="font-medium">
        {joinSentences(
          t('transfer.import.done', {
            providers: t('transfer.providers', { count: added.length }),
            models: t('workspaces.models', { count: report.models.length }),
            routes: t('routes.count', { count: report.routes.length }),
          }),
          report.changed_routes.length > 0 && t('transfer.import.changed', { count: report.changed_routes.length }),
          filled.length > 0 && t('transfer.import.filled', { count: filled.length }),
        )}
      </p>
      {ids.length > 0 && (
        <Notice
          tone="info"
          title={t('transfer.import.testable', { count: ids.length })}
          action={
            <Button
              variant="primary"
              disabledReason={test.isPending && t('common.working')}
              onClick={() => test.mutate()}
            >
              {t('transfer.import.testAll')}
            </Button>
          }
        >
          {t('transfer.import.testHelp')}
        </Notice>
      )}
      {next && (
        <Notice
          tone="warn"
          title={t('transfer.import.waiting', { count: waiting.length })}
          action={
            <Button onClick={() => navigate(...providerRoute(next.id, 'edit'))}>
              {t('transfer.import.enterKeys')}
            </Button>
          }
        >
          {t('transfer.import.waitingHelp')}
        </Notice>
      )}
      <ErrorNotice error={test.error} />
      <ImportVariables report={report} />
      <LeftOutLists report={report} />
    </DialogForm>
  )
}
