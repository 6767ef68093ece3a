import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { LOOKS, VerdictIcon } from '#renderer/inspection/verdict.tsx'
import { cx } from '#renderer/ui/cx.ts'
import type { Outcome } from '#shared/suite-file.ts'
import type { RunSummary, Score } from '#shared/suites.ts'

/** Outcomes look as the report card's verdicts do. */
export const VERDICT_OF = { passed: 'ok', failed: 'fault', error: 'unknown' } as const

export type Tally = Pick<Score, 'passed' | 'failed' | 'errors' | 'not_run' | 'regressed' | 'fixed'>

export function tallyOf({ models }: RunSummary): Tally {
  const sum = (field: keyof Tally): number => models.reduce((total, score) => total + score[field], 0)
  return {
    passed: sum('passed'),
    failed: sum('failed'),
    errors: sum('errors'),
    not_run: sum('not_run'),
    regressed: sum('regressed'),
    fixed: sum('fixed'),
  }
}

export const totalOf = ({ passed, failed, errors, not_run }: Tally): number => passed + failed + errors + not_run

/** Of the replies that were graded, since an outage is not a wrong answer. Rounded down, so that 100% means all. */
export function passRate({ passed, failed }: Tally): string {
  return passed + failed > 0 ? `${Math.floor((100 * passed) / (passed + failed))}%` : '–'
}

/** Such as "8 passed · 2 failed". */
export function useTallyText(): (tally: Tally) => string {
  const { t } = useTranslation()
  return (tally) =>
    (['passed', 'failed', 'errors', 'not_run'] as const)
      .filter((field) => tally[field] > 0)
      .map((field) => t(`suites.tally.${field}`, { count: tally[field] }))
      .join(' · ')
}

export function OutcomeMark({ outcome }: { outcome: Outcome }): ReactNode {
  const { t } = useTranslation()
  const verdict = VERDICT_OF[outcome]
  return (
    <span className={cx('flex shrink-0 items-center gap-1.5', outcome !== 'passed' && LOOKS[verdict].text)}>
      <VerdictIcon verdict={verdict} />
      {t(`suites.outcome.${outcome}`)}
    </span>
  )
}

/** Only a picture: the counts stand beside it. */
export function TallyBar({ tally, className }: { tally: Tally; className?: string }): ReactNode {
  const width = (count: number): string => `${(100 * count) / (totalOf(tally) || 1)}%`
  return (
    <span aria-hidden className={cx('flex h-1.5 overflow-hidden rounded-full bg-line', className)}>
      <span className="bg-good" style={{ width: width(tally.passed) }} />
      <span className="bg-bad" style={{ width: width(tally.failed) }} />
      <span className="bg-warn" style={{ width: width(tally.errors) }} />
    </span>
  )
}
