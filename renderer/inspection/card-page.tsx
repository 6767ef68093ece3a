import { ScanSearch } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import { useTranslation } from 'react-i18next'
import { navigate, redirect } from '#renderer/core/route.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Fold } from '#renderer/ui/fold.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { EmptyState } from '#renderer/ui/page.tsx'
import { Badge } from '#renderer/ui/status.tsx'
import { isDemo } from '#shared/demo.ts'
import { CHECK_IDS, type Finding, type PastInspection } from '#shared/inspection.ts'
import type { ModelView } from '#shared/models.ts'
import { cardOf, type ReportCard } from '#shared/report-card.ts'
import { joinSentences } from '#shared/sentences.ts'
import { CheckStrip } from './check-strip.tsx'
import { DemoButton } from './demo-button.tsx'
import { FindingList } from './finding-list.tsx'
import { FigurePanel, RecallPanel } from './panels.tsx'
import { PlanDialog } from './plan-dialog.tsx'
import { Progress } from './progress.tsx'
import { isUnderWay, useHistories, useInspectionTasks, useObstacle, useWording } from './queries.ts'
import { ReportFrame } from './report-frame.tsx'
import { HeadlineBanner, MarkedValue } from './verdict.tsx'

export function CardPage({ model, isPlanning }: { model: ModelView; isPlanning: boolean }): ReactNode {
  const { t } = useTranslation()
  const words = useWording()
  const [history = []] = useHistories([model])
  const task = useInspectionTasks()?.get(model.id)
  const obstacle = useObstacle()(model)
  const isRunning = isUnderWay(task)
  // The plan would cover the progress and its Stop button, and offer a start that the core refuses.
  useEffect(() => {
    if (isPlanning && isRunning) redirect('models', 'card', model.id)
  }, [isPlanning, isRunning, model.id])
  const card = cardOf(history)
  const shown = task && isRunning ? cardSoFar(model, history, task.progress.findings) : card
  const inspect = (
    <Button
      variant="primary"
      icon={ScanSearch}
      disabledReason={obstacle || (isRunning && t('inspection.why.underWay'))}
      onClick={() => redirect('models', 'inspect', model.id)}
    >
      {t(card ? 'inspection.inspectAgain' : 'inspection.inspect')}
    </Button>
  )
  const summary = card ? `${words.endpoint(card.latest)} · ${words.moment(card.latest.inspected_at)}` : model.model
  return (
    <ReportFrame
      title={model.name}
      summary={summary}
      reports={[{ model, card }]}
      action={(card || isRunning) && inspect}
    >
      <Progress task={task} />
      {card && !isRunning && (
        <>
          {!card.latest.is_current && <Notice tone="warn">{joinSentences(words.say('outdatedText'), obstacle)}</Notice>}
          <HeadlineBanner {...words.headline(card)} {...(!card.latest.is_current && { verdict: 'unsupported' })}>
            <div className="flex shrink-0 flex-col items-end gap-1.5">
              <CheckStrip checks={CHECK_IDS} findings={card.findings} />
              <p className="max-w-80 text-right text-xs text-muted tabular-nums">{words.tally(card)}</p>
            </div>
          </HeadlineBanner>
        </>
      )}
      {shown && shown.findings.length > 0 && (
        <div className="grid grid-cols-[minmax(0,1fr)_15.5rem] items-start gap-4 wide:grid-cols-[minmax(0,1fr)_18.5rem]">
          <FindingList card={shown} />
          <div className="space-y-4">
            <RecallPanel card={shown} />
            <FigurePanel title={words.say('speedAndPrice')} figures={words.speedAndPrice({ model, card: shown })} />
            <FigurePanel title={words.say('agents')} figures={words.agents(shown)} />
            <div className="space-y-1.5 px-1 text-xs text-muted">
              {!isRunning && <p>{t('inspection.took', { spent: words.spent(shown.latest) })}</p>}
              <p>{words.say('caution')}</p>
              {isDemo(model.base_url) && <p>{t('common.demoNote')}</p>}
            </div>
          </div>
        </div>
      )}
      {history.length > 0 && <History history={history} />}
      {!card && !isRunning && (
        <EmptyState icon={ScanSearch} title={t('inspection.empty.title')} text={obstacle || t('inspection.pitch')}>
          {obstacle ? (
            <Button onClick={() => navigate('models', 'show', model.id)}>{t('models.details')}</Button>
          ) : (
            <DemoButton />
          )}
          {inspect}
        </EmptyState>
      )}
      {isPlanning && !obstacle && <PlanDialog models={[model]} onClose={() => redirect('models', 'card', model.id)} />}
    </ReportFrame>
  )
}

/** The card as it will be if the inspection under way ends now. */
function cardSoFar(model: ModelView, history: PastInspection[], findings: Finding[]): ReportCard | null {
  const { id, name, api_protocol, security_revision } = model
  const unfinished = {
    id: '',
    host: '',
    inspected_at: '',
    is_stopped: true,
    cost_usd: null,
    requests: 0,
    input_tokens: 0,
  }
  const subject = {
    model_id: id,
    model_name: name,
    model: model.model,
    api_protocol,
    security_revision,
    is_current: true,
  }
  return cardOf([{ ...unfinished, ...subject, findings }, ...history])
}

function History({ history }: { history: PastInspection[] }): ReactNode {
  const { t } = useTranslation()
  const words = useWording()
  return (
    <section aria-label={t('inspection.history')} className="space-y-1.5">
      <h3 className="font-semibold">{t('inspection.history')}</h3>
      {history.map((inspection) => {
        const card = cardOf([inspection])
        if (!card) return null
        const summary = (
          <>
            <span className="w-40 shrink-0 tabular-nums">{words.moment(inspection.inspected_at)}</span>
            <MarkedValue verdict={words.headline(card).verdict} text={words.tally(card)} />
            {inspection.is_stopped && <Badge>{words.say('stopped')}</Badge>}
            {!inspection.is_current && <Badge>{t('inspection.olderConfiguration')}</Badge>}
            <span className="ml-auto shrink-0 text-muted tabular-nums">{words.spent(inspection)}</span>
          </>
        )
        return (
          <Fold key={inspection.id} summary={summary}>
            <div className="mt-1 mb-3 ml-5 space-y-1.5">
              <p className="text-xs text-muted">{words.endpoint(inspection)}</p>
              <FindingList card={card} />
            </div>
          </Fold>
        )
      })}
    </section>
  )
}
