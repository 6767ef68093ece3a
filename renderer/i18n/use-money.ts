import { useTranslation } from 'react-i18next'
import { useSettings } from '#renderer/core/queries.ts'
import { moneyFormat } from '#shared/money.ts'

/** Shared, because a number format is slow to build and every cell of a table asks for one. */
const FORMATS = new Map<string, (usd: number) => string>()

/** Shows dollars in the display currency. */
export function useMoney(): (usd: number) => string {
  const { language } = useTranslation().i18n
  const { currency, currency_rate } = useSettings()
  const key = `${language} ${currency} ${currency_rate}`
  const format = FORMATS.get(key) ?? moneyFormat({ currency, currency_rate }, language)
  FORMATS.set(key, format)
  return format
}
