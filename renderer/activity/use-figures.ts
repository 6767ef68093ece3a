import { useMemo } from 'react'
import { useTranslation } from 'react-i18next'
import { useFormat } from '#renderer/i18n/use-format.ts'
import { useMoney } from '#renderer/i18n/use-money.ts'

type Figure = (value: number | null) => string

interface Figures extends Record<'count' | 'compact' | 'share' | 'duration' | 'instant' | 'money', Figure> {
  /** Dollars, marked where any of them is an estimate. */
  cost: (usd: number | null, isEstimate: boolean) => string
}

/** Each words a null as unknown, so that nothing unreported can read as 0. */
export function useFigures(): Figures {
  const { t, i18n } = useTranslation()
  const { language } = i18n
  const { latency } = useFormat()
  const money = useMoney()
  return useMemo(() => {
    const known =
      (format: (value: number) => string): Figure =>
      (value) =>
        value === null ? t('activity.unknown') : format(value)
    const number = (options?: Intl.NumberFormatOptions): Figure => {
      const format = new Intl.NumberFormat(language, options)
      return known((value) => format.format(value))
    }
    const instant = new Intl.DateTimeFormat(language, {
      month: 'short',
      day: 'numeric',
      hour: '2-digit',
      minute: '2-digit',
      second: '2-digit',
      hourCycle: 'h23',
    })
    const percent = number({ style: 'percent', maximumFractionDigits: 2 })
    return {
      count: number(),
      compact: number({ notation: 'compact', maximumFractionDigits: 1 }),
      // One failure in a million must not round to a perfect score.
      share: known((share) => percent(share < 1 ? Math.min(share, 0.9999) : share)),
      duration: known(latency),
      instant: known((at) => instant.format(at)),
      money: known(money),
      cost: (usd, isEstimate) => known((amount) => money(amount).replace(/^(?!<)/, isEstimate ? '≈' : ''))(usd),
    }
  }, [t, language, latency, money])
}
