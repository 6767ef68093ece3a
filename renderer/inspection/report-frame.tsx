import { ArrowLeft, Download, SearchX } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { navigate } from '#renderer/core/route.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { EmptyState } from '#renderer/ui/page.tsx'
import { SaveDialog } from '#renderer/ui/save-dialog.tsx'
import type { Report } from '#shared/report-card.ts'

interface ReportFrameProps {
  title: string
  summary?: string
  /** What Save page saves. */
  reports: Report[]
  action?: ReactNode
  children: ReactNode
}

/** The page around a report card or a comparison. */
export function ReportFrame({ title, summary, reports, action, children }: ReportFrameProps): ReactNode {
  const { t, i18n } = useTranslation()
  const workspace = useWorkspace()
  const [saving, setSaving] = useState(false)
  const page = {
    workspace,
    ids: reports.map(({ model }) => model.id),
    language: i18n.language === 'zh-CN' ? 'zh-CN' : 'en',
  } as const
  return (
    <>
      <header className="flex h-13 shrink-0 items-center gap-2 border-b px-3">
        <Button variant="ghost" icon={ArrowLeft} aria-label={t('inspection.back')} onClick={() => navigate('models')} />
        <h1 className="truncate text-[14px] font-semibold">{title}</h1>
        <p title={summary} className="ml-1 flex-1 truncate text-muted">
          {summary}
        </p>
        <Button
          icon={Download}
          disabledReason={!reports.some(({ card }) => card) && t('inspection.why.noCard')}
          onClick={() => setSaving(true)}
        >
          {t('inspection.save.open')}
        </Button>
        {action}
      </header>
      <section
        aria-label={title}
        tabIndex={0}
        className="relative flex flex-1 flex-col overflow-auto -outline-offset-2"
      >
        <div className="mx-auto flex w-full max-w-7xl flex-1 flex-col gap-4 p-5">{children}</div>
      </section>
      {saving && (
        <SaveDialog
          title={t('inspection.save.open')}
          suggestedName={reports.length > 1 ? 'modelbay-comparison.html' : 'modelbay-report-card.html'}
          write={(target, signal) => api.inspections.savePage({ ...page, ...target }, { signal })}
          headline={() => t('inspection.save.done')}
          onClose={() => setSaving(false)}
        >
          <p className="text-muted">{t('inspection.save.text')}</p>
        </SaveDialog>
      )}
    </>
  )
}

export function ModelGone(): ReactNode {
  const { t } = useTranslation()
  return (
    <ReportFrame title={t('inspection.open')} reports={[]}>
      <EmptyState icon={SearchX} title={t('inspection.gone.title')} text={t('inspection.gone.text')}>
        <Button onClick={() => navigate('models')}>{t('inspection.back')}</Button>
      </EmptyState>
    </ReportFrame>
  )
}
