import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useMoney } from '#renderer/i18n/use-money.ts'
import { MeasuredWindow } from '#renderer/inspection/measured-window.tsx'
import { Fact } from '#renderer/ui/page.tsx'
import { ABILITIES, type FactName, isFree, shortTokens, USER_RATES } from '#shared/facts.ts'
import type { ModelView } from '#shared/models.ts'
import type { Price, TokenRates } from '#shared/prices.ts'

/** A model's facts, each with its source. The window and the price are listed even where they are unknown. */
export function FactList({ model: { id, facts } }: { model: ModelView }): ReactNode {
  const { t } = useTranslation()
  const { price, context_window, max_output } = facts
  function row(name: FactName, value: ReactNode): ReactNode {
    const source = facts[name]?.source
    return (
      <Fact key={name} label={t(`facts.name.${name}`)}>
        <div className="flex flex-wrap items-baseline justify-between gap-x-3">
          <div className="tabular-nums">{value ?? <span className="text-muted">{t('facts.unknown')}</span>}</div>
          {source && <span className="text-xs text-muted">{t(`facts.source.${source}`)}</span>}
        </div>
      </Fact>
    )
  }
  return (
    <section aria-label={t('facts.title')}>
      <h3 className="mb-1 font-medium">{t('facts.title')}</h3>
      <dl>
        {row('price', price && <PriceRates price={price.value} />)}
        {row('context_window', context_window && t('facts.tokens', { n: context_window.value }))}
        {max_output && row('max_output', t('facts.tokens', { n: max_output.value }))}
        {ABILITIES.map((name) => facts[name] && row(name, t(facts[name].value ? 'facts.yes' : 'facts.no')))}
      </dl>
      {(context_window?.source === 'measured' || context_window?.cut_at) && (
        <MeasuredWindow id={id} cut_at={context_window.cut_at} />
      )}
      {!price && <p className="text-xs text-muted">{t('facts.noPrice')}</p>}
    </section>
  )
}

function PriceRates({ price }: { price: Price }): ReactNode {
  const { t } = useTranslation()
  const money = useMoney()
  if (isFree(price)) return t('facts.free')
  const ratesOf = (rates: TokenRates): ReactNode => (
    <ul className="flex flex-wrap gap-x-3">
      {USER_RATES.map((name) => {
        const amount = rates[name]
        return amount !== undefined && <li key={name}>{`${t(`facts.rate.${name}`)} ${money(amount)}`}</li>
      })}
    </ul>
  )
  return (
    <>
      <p className="text-xs/5 text-muted">{t('facts.perMillion')}</p>
      {ratesOf(price)}
      {price.tiers?.map((tier) => (
        <div key={tier.above} className="mt-1">
          <p className="text-xs text-muted">{t('facts.above', { tokens: shortTokens(tier.above) })}</p>
          {ratesOf(tier)}
        </div>
      ))}
      {price.per_request !== undefined && <p>{t('facts.perRequest', { amount: money(price.per_request) })}</p>}
    </>
  )
}
