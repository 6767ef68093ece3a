import { ArrowLeft, Download, Grid3x3, Pencil, Play, Trash2 } from 'lucide-react'
import { Tabs } from 'radix-ui'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { navigate } from '#renderer/core/route.ts'
import { Button } from '#renderer/ui/button.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Menu } from '#renderer/ui/menu.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { EmptyState } from '#renderer/ui/page.tsx'
import { TAB_PANEL, TabList } from '#renderer/ui/tab-list.tsx'
import { CaseTable } from './case-table.tsx'
import { DeleteDialog, ExportDialog, NewSuiteDialog, RenameDialog } from './dialogs.tsx'
import { type Editing, useEditing } from './edits.ts'
import { PromptEditor } from './prompt-editor.tsx'
import { useRuns, useSuite } from './queries.ts'
import { RunDialog } from './run-dialog.tsx'
import { RunHistory } from './run-history.tsx'
import { RunResults } from './run-results.tsx'

const TABS = ['cases', 'show', 'history'] as const

export function SuitePage({ id, tab, runId }: { id: string; tab?: string; runId?: string }): ReactNode {
  const { t } = useTranslation()
  const stored = useSuite(id)
  const runs = useRuns(id)
  const editing = useEditing(stored)
  const [dialog, setDialog] = useState<'run' | 'rename' | 'export' | 'delete'>()
  const close = (): void => setDialog(undefined)
  const [latest] = runs
  const shown = runs.find((run) => run.id === runId) ?? latest
  const isRunning = runs.some(({ status, is_scheduled }) => status === 'running' && !is_scheduled)
  const neverRun = (
    <EmptyState icon={Grid3x3} title={t('suites.neverRun')} text={t('suites.neverRunText')}>
      <Button onClick={() => setDialog('run')}>{t('suites.run.choose')}</Button>
    </EmptyState>
  )
  return (
    <Tabs.Root
      value={TABS.find((known) => known === tab) ?? 'show'}
      onValueChange={(next) => navigate('suites', next, id)}
      className={TAB_PANEL}
    >
      <header className="flex h-13 shrink-0 items-center gap-2 border-b px-3">
        <Button variant="ghost" icon={ArrowLeft} aria-label={t('suites.back')} onClick={() => navigate('suites')} />
        <h1 className="truncate text-[14px] font-semibold">{stored.name}</h1>
        <p className="ml-1 flex-1 whitespace-nowrap text-muted tabular-nums">
          {t('suites.cases', { count: editing.suite.tests.length })}
          {tab === 'cases' &&
            ` · ${t(`suites.edit.${editing.isSaved ? 'saved' : editing.error ? 'unsaved' : 'saving'}`)}`}
        </p>
        <TabList label={stored.name} tabs={TABS.map((each) => ({ id: each, title: t(`suites.tabs.${each}`) }))} />
        <Button
          variant="primary"
          icon={Play}
          disabledReason={isRunning && t('suites.run.underWay')}
          onClick={() => setDialog('run')}
        >
          {t('suites.run.open')}
        </Button>
        <Menu
          label={t('suites.actions')}
          commands={[
            { label: t('suites.rename'), icon: Pencil, run: () => setDialog('rename') },
            { label: t('suites.export.suite'), icon: Download, run: () => setDialog('export') },
            { label: t('suites.delete.submit'), icon: Trash2, danger: true, run: () => setDialog('delete') },
          ]}
        />
      </header>
      {Boolean(editing.error) && <SaveFailure editing={editing} />}
      <Tabs.Content value="cases" className="relative min-h-0 flex-1 space-y-5 overflow-y-auto p-5 outline-none">
        <PromptEditor prompts={editing.suite.prompts} onChange={(prompts) => editing.change({ prompts })} />
        <CaseTable suite={editing.suite} onChange={editing.change} />
      </Tabs.Content>
      <Tabs.Content value="show" className="flex min-h-0 flex-col outline-none data-[state=active]:flex-1">
        {shown ? <RunResults key={shown.id} run={shown} isLatest={shown === latest} /> : neverRun}
      </Tabs.Content>
      <Tabs.Content value="history" className="relative min-h-0 flex-1 overflow-y-auto p-5 outline-none">
        {latest ? <RunHistory runs={runs} /> : neverRun}
      </Tabs.Content>
      {dialog === 'run' && (
        <RunDialog id={id} suite={editing.suite} last={runs.find((run) => !run.is_scheduled)} onClose={close} />
      )}
      {dialog === 'rename' && <RenameDialog suite={stored} onClose={close} />}
      {dialog === 'export' && <ExportDialog suite={stored} onClose={close} />}
      {dialog === 'delete' && <DeleteDialog suite={stored} onClose={close} />}
    </Tabs.Root>
  )
}

function SaveFailure({ editing }: { editing: Editing }): ReactNode {
  const { t } = useTranslation()
  const [isCopying, setCopying] = useState(false)
  const choices = (
    <div className="flex gap-2">
      <Button onClick={editing.discard}>{t('suites.edit.discard')}</Button>
      <Button onClick={() => setCopying(true)}>{t('suites.edit.saveCopy')}</Button>
    </div>
  )
  return (
    <div className="px-5 pt-4">
      {editing.isOutdated ? (
        <Notice tone="warn" action={choices}>
          {t('suites.edit.outdated')}
        </Notice>
      ) : (
        <ErrorNotice error={editing.error} action={<Button onClick={editing.save}>{t('common.retry')}</Button>} />
      )}
      {isCopying && (
        <NewSuiteDialog suite={editing.suite} onCreated={editing.discard} onClose={() => setCopying(false)} />
      )}
    </div>
  )
}
