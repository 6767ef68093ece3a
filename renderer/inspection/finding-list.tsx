import { ChevronRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { cx } from '#renderer/ui/cx.ts'
import type { ReportCard } from '#shared/report-card.ts'
import type { WordedFinding } from '#shared/report-wording.ts'
import { useWording } from './queries.ts'
import { LOOKS, VerdictIcon } from './verdict.tsx'

const COLUMNS = 'grid grid-cols-[1fr_19%_19%_14px] gap-x-3 px-4'

/** Claimed beside measured, faults first. A finding opens to show its evidence. */
export function FindingList({ card }: { card: ReportCard }): ReactNode {
  const words = useWording()
  return (
    <div className="overflow-hidden rounded-xl border">
      <div aria-hidden className={cx(COLUMNS, 'bg-canvas py-1.5 text-xs font-medium text-muted')}>
        <span>{words.say('findings')}</span>
        <span>{words.say('claimed')}</span>
        <span>{words.say('measured')}</span>
      </div>
      <ul aria-label={words.say('findings')}>
        {words.findings(card).map((finding) => (
          <FindingRow key={finding.id} {...finding} />
        ))}
      </ul>
    </div>
  )
}

function FindingRow({
  verdict,
  title,
  asks,
  sentence,
  claimed,
  measured,
  evidence,
  earlier,
}: WordedFinding): ReactNode {
  const words = useWording()
  const isFault = verdict === 'fault'
  return (
    <li className="border-t wrap-anywhere">
      <details className="group">
        <summary className={cx(COLUMNS, 'cursor-default py-2.5 -outline-offset-2 hover:bg-canvas/70')}>
          <span className="flex gap-2">
            <VerdictIcon verdict={verdict} size={16} className="mt-0.5" />
            <span>
              <span className="mr-2 font-semibold">{title}</span>
              <span className={cx('inline-block text-xs font-medium', LOOKS[verdict].text)}>{words.say(verdict)}</span>
            </span>
          </span>
          <ValueCell label={words.say('claimed')} value={claimed} />
          <ValueCell
            label={words.say('measured')}
            value={measured}
            className={isFault ? 'font-semibold text-bad' : 'font-medium'}
          />
          <ChevronRight size={14} className="mt-0.75 text-muted group-open:rotate-90" />
          <span className="col-span-3 mt-0.5 pl-6 text-muted">
            {sentence} {earlier && <span className="text-xs italic">{earlier}</span>}
          </span>
        </summary>
        <div className="mr-4 mb-3 ml-10 space-y-1.5 rounded-lg bg-canvas px-3 py-2 text-xs">
          <p className="font-medium">{asks}</p>
          {evidence.length > 0 && (
            <ul aria-label={words.say('evidence')} className="list-disc space-y-1 pl-4 text-muted">
              {evidence.map((line, index) => (
                <li key={index}>{line}</li>
              ))}
            </ul>
          )}
        </div>
      </details>
    </li>
  )
}

function ValueCell({
  label,
  value,
  className,
}: {
  label: string
  value: string | null
  className?: string
}): ReactNode {
  if (value === null) return <span />
  return (
    <span className={cx('relative', className)}>
      <span className="sr-only">{label} </span>
      {value}
    </span>
  )
}
