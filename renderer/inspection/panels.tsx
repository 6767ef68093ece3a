import { Fragment, type ReactNode } from 'react'
import { cx } from '#renderer/ui/cx.ts'
import type { ReportCard } from '#shared/report-card.ts'
import type { Figure } from '#shared/report-wording.ts'
import { useWording } from './queries.ts'
import { MarkedValue } from './verdict.tsx'

function Panel({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section aria-label={title} className="rounded-xl border px-4 py-3">
      <h3 className="mb-1.5 font-semibold">{title}</h3>
      {children}
    </section>
  )
}

export function FigurePanel({ title, figures }: { title: string; figures: Figure[] }): ReactNode {
  return (
    <Panel title={title}>
      <dl className="space-y-1">
        {figures.map((figure) => (
          <div key={figure.label} className="flex flex-wrap gap-x-3">
            <dt className="text-muted">{figure.label}</dt>
            <dd className="ml-auto font-medium tabular-nums">
              <MarkedValue {...figure} />
            </dd>
            {figure.note && <dd className="w-full text-right text-xs text-muted">{figure.note}</dd>}
          </div>
        ))}
      </dl>
    </Panel>
  )
}

/** A row for each prompt, and in it a cell for each marker: filled if it came back, hollow if not. */
export function RecallPanel({ card }: { card: ReportCard }): ReactNode {
  const words = useWording()
  const rows = words.recall(card)
  if (rows.length === 0) return null
  // A weak model loses markers too, which is no fault of its endpoint.
  const isFault = card.findings.some(({ id, verdict }) => id === 'context' && verdict === 'fault')
  const lost = cx('border border-dashed', isFault ? 'border-bad/70 bg-bad/6' : 'border-muted')
  return (
    <Panel title={words.say('recall')}>
      <p className="-mt-1 mb-2 text-xs text-muted">{words.say('recallText')}</p>
      <div className="grid grid-cols-[auto_1fr_auto] gap-x-2 gap-y-0.75 text-right text-xs tabular-nums">
        {rows.map(({ tokens, recalled, outcome }, row) => (
          <Fragment key={row}>
            <span>{tokens}</span>
            {recalled ? (
              <>
                <span className="flex gap-0.5">
                  {recalled.map((isRecalled, marker) => (
                    <span key={marker} className={cx('flex-1 rounded-[3px]', isRecalled ? 'bg-solid' : lost)} />
                  ))}
                </span>
                <span className="text-muted">{outcome}</span>
              </>
            ) : (
              <>
                <span className="rounded-[3px] bg-hover text-center text-muted">{outcome}</span>
                <span />
              </>
            )}
          </Fragment>
        ))}
        <span aria-hidden className="col-start-2 flex justify-between text-muted">
          <span>{words.say('start')}</span>
          <span>{words.say('end')}</span>
        </span>
      </div>
      <p aria-hidden className="mt-1.5 flex items-center gap-1.5 text-xs text-muted">
        <span className="size-2.5 rounded-xs bg-solid" />
        {words.say('recalled')}
        <span className={cx('ml-2 size-2.5 rounded-xs', lost)} />
        {words.say('lost')}
      </p>
    </Panel>
  )
}
