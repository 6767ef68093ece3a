// Links from the Models page to a report card.
import { LoaderCircle, ScanSearch } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { hrefOf, navigate } from '#renderer/core/route.ts'
import { Button } from '#renderer/ui/button.tsx'
import { cx } from '#renderer/ui/cx.ts'
import { BUSY, Status } from '#renderer/ui/status.tsx'
import type { ModelView } from '#shared/models.ts'
import type { ReportCard } from '#shared/report-card.ts'
import { joinSentences } from '#shared/sentences.ts'
import { isUnderWay, useCard, useInspectionTasks, useObstacle, useWording } from './queries.ts'
import { LOOKS, MarkedValue } from './verdict.tsx'

/** For a row of the table. `Mark` is separate so that rows without a card, which are most, build no wording. */
export function CardMark({ model }: { model: ModelView }): ReactNode {
  const card = useCard(model.id)
  const isRunning = isUnderWay(useInspectionTasks()?.get(model.id))
  return (card || isRunning) && <Mark model={model} card={isRunning ? null : card} />
}

/** Without a card, the model is being inspected. */
function Mark({ model, card }: { model: ModelView; card: ReportCard | null }): ReactNode {
  const { t } = useTranslation()
  const { verdict, text } = useWording().standing(card)
  const standing = card ? text : t('inspection.inspecting')
  const look = LOOKS[verdict]
  return (
    <a
      href={hrefOf('models', 'card', model.id)}
      title={standing}
      aria-label={t('inspection.mark', { name: model.name, standing })}
      className={cx(
        'relative -my-1 flex h-6 min-w-6 shrink-0 items-center justify-center gap-0.5 rounded px-1 font-medium hover:bg-hover',
        card ? look.text : 'text-accent',
      )}
    >
      {card ? <look.emblem size={14} /> : <LoaderCircle size={14} className="motion-safe:animate-spin" />}
      {verdict === 'fault' && card?.counts.fault}
    </a>
  )
}

/** For a model's detail. */
export function CardSummary({ model }: { model: ModelView }): ReactNode {
  const { t } = useTranslation()
  const words = useWording()
  const card = useCard(model.id)
  const obstacle = useObstacle()(model)
  const isRunning = isUnderWay(useInspectionTasks()?.get(model.id))
  const hasPage = card !== null || isRunning
  return (
    <div className="space-y-2">
      <div className="flex items-center gap-3">
        <h3 className="flex-1 font-medium">{t('inspection.open')}</h3>
        {isRunning ? (
          <Status {...BUSY}>{t('inspection.inspecting')}</Status>
        ) : (
          card && <MarkedValue {...words.standing(card)} />
        )}
        <Button
          icon={ScanSearch}
          disabledReason={!hasPage && obstacle}
          onClick={() => navigate('models', hasPage ? 'card' : 'inspect', model.id)}
        >
          {t(hasPage ? 'inspection.view' : 'inspection.inspect')}
        </Button>
      </div>
      <p className="text-xs text-muted">
        {card?.latest.is_current ? joinSentences(...words.headline(card).lines) : obstacle || t('inspection.pitch')}
      </p>
    </div>
  )
}
