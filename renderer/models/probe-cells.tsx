import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useFormat } from '#renderer/i18n/use-format.ts'
import { cx } from '#renderer/ui/cx.ts'
import { Status } from '#renderer/ui/status.tsx'
import { PROBE_LOOKS } from '#renderer/verification/probe-list.tsx'
import { isOptional, type Probe, REQUIRED_PROBES } from '#renderer/verification/probes.ts'
import type { ErrorCode } from '#shared/error-codes.ts'
import { OPTIONAL_PROBES } from '#shared/verification.ts'

export const MATRIX_COLUMNS = [...REQUIRED_PROBES.chat, ...OPTIONAL_PROBES]

/** What a narrow column hides. Those of optional probes widen last, which leaves room for the model's name. */
const NARROW = {
  required: { word: '@max-7xl:[&>span>span]:sr-only', date: '@max-7xl:sr-only', figure: '' },
  optional: { word: '@max-[90rem]:[&>span>span]:sr-only', date: '@max-[90rem]:sr-only', figure: '@max-5xl:sr-only' },
}

/** The one cause of a test that failed throughout, such as a wrong key. */
function commonCause(probes: Probe[]): ErrorCode | null | undefined {
  const tested = probes.filter(({ state }) => state !== 'untested')
  const cause = probes[0]?.outcome?.error_code
  return tested.every(({ state, outcome }) => state === 'failed' && outcome?.error_code === cause) ? cause : undefined
}

/**
 * Where the window is narrow, words and dates are left to the tooltip, screen readers and the detail panel.
 * So are the figures of probes that all failed for one cause, which is written across their cells.
 */
export function ProbeCells({ probes }: { probes: Probe[] }): ReactNode {
  const { t } = useTranslation()
  const format = useFormat()
  const cause = commonCause(probes)
  const alone = probes.length === 1
  return probes.map(({ id, state, key, outcome }, column) => {
    const name = t(`verification.probe.${id}.name`)
    const word = t(`verification.state.${state}`)
    const narrow = alone ? undefined : NARROW[isOptional(id) ? 'optional' : 'required']
    const testedAt = outcome?.tested_at
    const figure = key
      ? t('verification.key', { key })
      : outcome?.latency_ms != null && format.latency(outcome.latency_ms)
    const why = state === 'failed' && outcome?.error_code && t(`errors.${outcome.error_code}.message`)
    const tip = [
      `${name} · ${word}`,
      why,
      figure,
      testedAt && format.moment(testedAt),
      state === 'unproven' && t('verification.optional.harmless'),
    ]
    return (
      <td
        key={id}
        colSpan={alone ? MATRIX_COLUMNS.length : 1}
        title={tip.filter(Boolean).join('\n')}
        className="relative"
      >
        <div className={cx('flex h-5 items-center gap-1.5 *:min-w-0', narrow?.word)}>
          <Status {...PROBE_LOOKS[state]}>{word}</Status>
          {alone && <span className="text-muted">· {name}</span>}
        </div>
        <div className="mt-0.5 h-4 truncate text-xs text-muted tabular-nums">
          {cause && column === 0 && (
            <span className="absolute truncate text-bad" style={{ width: `${probes.length * 100}%` }}>
              {why}
            </span>
          )}
          <span className={cause ? 'sr-only' : narrow?.figure}>
            {figure}
            {testedAt && (
              <time dateTime={testedAt} className={narrow?.date}>
                {figure && ' · '}
                {format.day(testedAt)}
              </time>
            )}
          </span>
        </div>
      </td>
    )
  })
}
