// The routes are `#/suites`, and `#/suites/TAB/ID` for one suite. `#/suites/show/ID/RUN` shows an earlier run.
import { useMutation } from '@tanstack/react-query'
import { FlaskConical, ListChecks, Plus, Upload } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { hrefOf, navigate, useRoute } from '#renderer/core/route.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { useFormat } from '#renderer/i18n/use-format.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { EmptyState, Page } from '#renderer/ui/page.tsx'
import type { SuiteListing } from '#shared/suites.ts'
import { ImportDialog, NewSuiteDialog } from './dialogs.tsx'
import { refreshSuites, useSuites } from './queries.ts'
import { LIST, LIST_LINK, RunLine } from './run-history.tsx'
import { SuitePage } from './suite-page.tsx'

export default function SuitesPage(): ReactNode {
  const [, tab, id, runId] = useRoute()
  const suites = useSuites()
  const open = suites.find((suite) => suite.id === id)
  return open ? <SuitePage key={open.id} id={open.id} tab={tab} runId={runId} /> : <SuiteList suites={suites} />
}

function SuiteList({ suites }: { suites: SuiteListing[] }): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const [dialog, setDialog] = useState<'new' | 'import'>()
  const close = (): void => setDialog(undefined)
  // The demo costs nothing, so the example runs without asking.
  const example = useMutation({
    async mutationFn() {
      const { suite, model_ids } = await api.suites.createExample({ workspace })
      await api.suites.run({ workspace, id: suite.id, model_ids })
      await refreshSuites()
      return suite.id
    },
  })
  const importButton = (
    <Button icon={Upload} onClick={() => setDialog('import')}>
      {t('suites.import.open')}
    </Button>
  )
  const isEmpty = suites.length === 0 || example.isPending
  return (
    <Page
      title={t('suites.title')}
      actions={
        <>
          {!isEmpty && importButton}
          <Button variant={isEmpty ? 'secondary' : 'primary'} icon={Plus} onClick={() => setDialog('new')}>
            {t('suites.new')}
          </Button>
        </>
      }
    >
      <div className="relative flex flex-1 flex-col gap-4 overflow-y-auto p-5">
        <ErrorNotice error={example.error} />
        {isEmpty ? (
          <EmptyState icon={ListChecks} title={t('suites.empty.title')} text={t('suites.empty.text')}>
            {importButton}
            <Button
              variant="primary"
              icon={FlaskConical}
              disabledReason={example.isPending && t('common.working')}
              onClick={() => example.mutate(undefined, { onSuccess: (id) => navigate('suites', 'show', id) })}
            >
              {t('suites.empty.example')}
            </Button>
          </EmptyState>
        ) : (
          <div>
            <ul aria-label={t('suites.title')} className={LIST}>
              {suites.map((suite) => (
                <SuiteRow key={suite.id} suite={suite} />
              ))}
            </ul>
          </div>
        )}
      </div>
      {dialog === 'new' && <NewSuiteDialog onClose={close} />}
      {dialog === 'import' && <ImportDialog onClose={close} />}
    </Page>
  )
}

function SuiteRow({ suite: { id, name, cases, last_run } }: { suite: SuiteListing }): ReactNode {
  const { t } = useTranslation()
  const { moment } = useFormat()
  return (
    <li>
      <a href={hrefOf('suites', last_run ? 'show' : 'cases', id)} className={LIST_LINK}>
        <span className="min-w-0 flex-1 *:block *:truncate">
          <span className="font-medium">{name}</span>
          <span className="text-xs text-muted tabular-nums">
            {t('suites.cases', { count: cases })} · {last_run ? moment(last_run.started_at) : t('suites.neverRun')}
          </span>
        </span>
        {last_run && <RunLine run={last_run} />}
      </a>
    </li>
  )
}
