import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useUpdateSettings } from '#renderer/core/mutations.ts'
import { useSettings } from '#renderer/core/queries.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Input, Select } from '#renderer/ui/controls.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { Form } from '#renderer/ui/form.tsx'
import { DOLLARS, readRate } from '#shared/money.ts'
import { Section } from './section.tsx'

const USUAL = ['USD', 'CNY', 'EUR', 'GBP', 'JPY', 'KRW', 'INR', 'HKD', 'TWD', 'SGD', 'CAD', 'AUD', 'CHF', 'BRL', 'RUB']

/** A currency and its rate are saved together, so that no amount is ever shown at another currency's rate. */
export function CurrencySection(): ReactNode {
  const { t, i18n } = useTranslation()
  const saved = useSettings()
  const update = useUpdateSettings()
  const [draft, setDraft] = useState<{ currency: string; rate: string }>()
  const [isRefused, setRefused] = useState(false)
  const { currency, rate } = draft ?? { currency: saved.currency, rate: String(saved.currency_rate) }
  const names = new Intl.DisplayNames(i18n.language, { type: 'currency' })

  function edit(next: NonNullable<typeof draft>): void {
    update.reset()
    setRefused(false)
    setDraft(next)
  }

  function submit(): void {
    const currency_rate = currency === DOLLARS.currency ? 1 : readRate(rate)
    if (currency_rate === undefined) setRefused(true)
    else update.mutate({ currency, currency_rate }, { onSuccess: () => setDraft(undefined) })
  }

  return (
    <Section title={t('money.currency.title')}>
      <Form className="space-y-4 p-4" onSubmit={submit}>
        <div className="grid grid-cols-2 gap-4">
          <Field label={t('money.currency.label')}>
            {(control) => (
              <Select
                {...control}
                value={currency}
                onChange={({ target: { value } }) =>
                  edit({ currency: value, rate: value === saved.currency ? String(saved.currency_rate) : '' })
                }
              >
                {[...new Set([...USUAL, currency])].map((code) => (
                  <option key={code} value={code}>
                    {code} · {names.of(code)}
                  </option>
                ))}
              </Select>
            )}
          </Field>
          {currency !== DOLLARS.currency && (
            <Field label={t('money.currency.rate', { currency })} error={isRefused && t('money.currency.invalid')}>
              {(control) => (
                <Input
                  {...control}
                  inputMode="decimal"
                  value={rate}
                  onChange={({ target }) => edit({ currency, rate: target.value })}
                  className="tabular-nums"
                />
              )}
            </Field>
          )}
        </div>
        <ErrorNotice error={update.error} />
        <div className="flex items-center gap-3">
          <p className="flex-1 text-xs text-muted">{t('money.currency.help')}</p>
          <output className="shrink-0 text-muted">{update.isSuccess && t('money.currency.saved')}</output>
          <Button type="submit" disabledReason={update.isPending && t('form.saving')}>
            {t('money.currency.save')}
          </Button>
        </div>
      </Form>
    </Section>
  )
}
