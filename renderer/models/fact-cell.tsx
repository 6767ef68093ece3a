import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useMoney } from '#renderer/i18n/use-money.ts'
import { type Fact, type Facts, isFree, shortTokens } from '#shared/facts.ts'

const estimateMark = ({ source }: Fact<unknown>): string => (source === 'list_price' ? '≈' : '')

/** The price over the context window. Each line's tooltip says it in full, with its source. */
export function FactCell({ facts: { price, context_window } }: { facts: Facts }): ReactNode {
  const { t } = useTranslation()
  const money = useMoney()
  // The column is narrow, so `US$3.00` becomes `$3`.
  const brief = (usd: number): string => money(usd).replace(/^[A-Z]{2}(?=\p{Sc})|\.00$/gu, '')
  const rates = price && { input: money(price.value.input), output: money(price.value.output) }
  return (
    <td className="tabular-nums">
      {price && rates ? (
        <div
          className="h-5 truncate text-xs/5"
          title={`${t('facts.priceTip', rates)}\n${t(`facts.source.${price.source}`)}`}
        >
          {estimateMark(price)}
          {isFree(price.value)
            ? t('facts.free')
            : `${brief(price.value.input)}/${brief(price.value.output).replace(/^[^\d<]+/, '')}`}
        </div>
      ) : (
        <Unknown label={t('facts.priceUnknown')} className="h-5 text-xs/5 text-muted" />
      )}
      {context_window ? (
        <div
          className="mt-0.5 text-xs text-muted"
          title={`${t('facts.tokens', { n: context_window.value })}\n${t(`facts.source.${context_window.source}`)}`}
        >
          {estimateMark(context_window)}
          {shortTokens(context_window.value)}
        </div>
      ) : (
        <Unknown label={t('facts.windowUnknown')} className="mt-0.5 text-xs text-muted" />
      )}
    </td>
  )
}

function Unknown({ label, className }: { label: string; className: string }): ReactNode {
  return (
    <div title={label} className={`relative ${className}`}>
      <span aria-hidden>—</span>
      <span className="sr-only">{label}</span>
    </div>
  )
}
