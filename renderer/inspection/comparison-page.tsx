import { ScanSearch } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { hrefOf } from '#renderer/core/route.ts'
import { Button } from '#renderer/ui/button.tsx'
import { ComparisonTable } from '#renderer/ui/comparison-table.tsx'
import type { ModelView } from '#shared/models.ts'
import { cardOf, standingOf } from '#shared/report-card.ts'
import type { Value } from '#shared/report-wording.ts'
import { PlanDialog } from './plan-dialog.tsx'
import { Progress } from './progress.tsx'
import { isUnderWay, useHistories, useInspectionTasks, useObstacle, useWording } from './queries.ts'
import { ReportFrame } from './report-frame.tsx'
import { HeadlineBanner, MarkedValue } from './verdict.tsx'

export function ComparisonPage({ models }: { models: ModelView[] }): ReactNode {
  const { t } = useTranslation()
  const words = useWording()
  const histories = useHistories(models)
  const tasks = useInspectionTasks()
  const obstacleTo = useObstacle()
  const [planned, setPlanned] = useState<ModelView[]>()
  const reports = models.map((model, index) => ({ model, card: cardOf(histories[index] ?? []) }))
  const ready = reports.filter(({ model }) => !obstacleTo(model) && !isUnderWay(tasks?.get(model.id)))
  const lacking = ready.filter(({ card }) => !card?.latest.is_current)
  const isBusy = models.some(({ id }) => isUnderWay(tasks?.get(id)))
  const inspect = (
    <Button
      variant={lacking.length > 0 ? 'primary' : 'secondary'}
      icon={ScanSearch}
      disabledReason={
        lacking.length === 0 &&
        (isBusy ? t('inspection.why.underWay') : ready.length === 0 && t('inspection.why.untested'))
      }
      onClick={() => setPlanned((lacking.length > 0 ? lacking : ready).map(({ model }) => model))}
    >
      {lacking.length > 0 ? t('inspection.inspectMissing', { count: lacking.length }) : t('inspection.inspectAll')}
    </Button>
  )
  const columns = reports.map(({ model, card }) => ({
    id: model.id,
    isHighlighted: standingOf(card) === 'sound',
    head: (
      <>
        <a
          href={hrefOf('models', 'card', model.id)}
          className="block text-[14px] font-semibold wrap-anywhere hover:text-accent"
        >
          {model.name}
        </a>
        <p
          className="mb-1 truncate text-xs text-muted"
          title={card ? words.moment(card.latest.inspected_at) : undefined}
        >
          {card?.latest.is_current ? words.endpoint(card.latest) : model.model}
        </p>
        <MarkedValue {...words.standing(card)} />
        <p className="text-xs text-muted">{obstacleTo(model)}</p>
      </>
    ),
  }))
  const groups = words.comparison(reports).map(({ title, rows }) => ({
    title,
    rows: rows.map(({ label, values }) => ({
      label,
      cells: values.map((value, index) => <Cell key={index} {...value} />),
    })),
  }))
  return (
    <ReportFrame title={words.say('comparison')} reports={reports} action={inspect}>
      <HeadlineBanner {...words.advice(reports)} />
      {models.map(({ id }) => (
        <Progress key={id} task={tasks?.get(id)} showsName />
      ))}
      <ComparisonTable label={words.say('comparison')} columns={columns} groups={groups} />
      <p className="text-xs text-muted">{words.say('caution')}</p>
      {planned && <PlanDialog models={planned} onClose={() => setPlanned(undefined)} />}
    </ReportFrame>
  )
}

/** A check's sentence is a tooltip, and for a fault it is also shown. */
function Cell(value: Value): ReactNode {
  const { verdict, note } = value
  return (
    <div title={note}>
      <MarkedValue {...value} />
      {verdict === 'fault' && <p className="line-clamp-2 pl-5 text-xs wrap-anywhere text-muted">{note}</p>}
    </div>
  )
}
