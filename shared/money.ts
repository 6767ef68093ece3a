// Money is kept in US dollars, and converted only to be shown.
import { halfWidth } from './half-width.ts'
import { type Settings, settingsSchema } from './settings.ts'

export type Currency = Pick<Settings, 'currency' | 'currency_rate'>

export const DOLLARS: Currency = { currency: 'USD', currency_rate: 1 }

/** Less than this shows as "under" it, since a string of zeros would read as free. */
const SMALLEST_SHOWN = 0.0001

/** Amounts below one get up to four decimals, since most requests cost a fraction of a cent. */
export function moneyFormat({ currency, currency_rate }: Currency, language = 'en'): (usd: number) => string {
  const format = (digits: Intl.NumberFormatOptions): Intl.NumberFormat =>
    new Intl.NumberFormat(language, { style: 'currency', currency, ...digits })
  const usual = format({})
  const precise = [3, 4].map((maximumFractionDigits) => format({ maximumFractionDigits }))
  return (usd) => {
    const amount = currency === 'USD' ? usd : usd * currency_rate
    const size = Math.abs(amount)
    const small = precise[size < 0.1 ? 1 : 0] ?? usual
    if (size === 0 || size >= 1) return usual.format(amount)
    return amount > 0 && amount < SMALLEST_SHOWN ? `<${small.format(SMALLEST_SHOWN)}` : small.format(amount)
  }
}

/** An exchange rate as typed, with a decimal point or comma. `1,350` is refused, since it could mean either. */
export function readRate(text: string): number | undefined {
  const typed = halfWidth(text)
  if (!/^\d+([.,]\d+)?$/.test(typed) || /^[1-9]\d{0,2},\d{3}$/.test(typed)) return undefined
  return settingsSchema.shape.currency_rate.safeParse(Number(typed.replace(',', '.'))).data
}
