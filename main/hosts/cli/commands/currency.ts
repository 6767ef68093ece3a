import type { Command } from 'commander'
import { invalidInput } from '#shared/errors.ts'
import { type Currency, DOLLARS, readRate } from '#shared/money.ts'
import type { Run } from '../session.ts'

function currencyOf(code: string, rate: string | undefined): Currency {
  const currency = code.toUpperCase()
  if (!Intl.supportedValuesOf('currency').includes(currency)) throw invalidInput('currency', 'currency_unknown')
  const currency_rate = currency === DOLLARS.currency && rate === undefined ? 1 : readRate(rate ?? '')
  if (currency_rate === undefined || (currency === DOLLARS.currency && currency_rate !== 1)) {
    throw invalidInput('rate', 'currency_rate_invalid')
  }
  return { currency, currency_rate }
}

export function currencyCommand(program: Command, run: Run): void {
  program
    .command('currency [code] [rate]')
    .description('show or set the display currency and its exchange rate to the US dollar')
    .action((code: string | undefined, rate: string | undefined) =>
      run(async ({ app: { settings }, output }) => {
        const { currency, currency_rate } = await (code ? settings.update(currencyOf(code, rate)) : settings.get())
        const atRate = currency === DOLLARS.currency ? '' : `, at ${currency_rate} to the US dollar`
        output.result({ currency, currency_rate }, () => `Money is shown in ${currency}${atRate}.`)
      }),
    )
}
