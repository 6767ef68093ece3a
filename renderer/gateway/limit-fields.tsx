import { X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useModels, useSettings } from '#renderer/core/queries.ts'
import { useMoney } from '#renderer/i18n/use-money.ts'
import { useRoutes } from '#renderer/routes/use-routes.ts'
import { Chip } from '#renderer/ui/chip.tsx'
import { Combobox } from '#renderer/ui/combobox.tsx'
import { Checkbox, Input, Select } from '#renderer/ui/controls.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { parseDollars, type Period, PERIODS } from '#shared/budgets.ts'
import { ROLE_NAMES } from '#shared/roles.ts'
import { joinSentences } from '#shared/sentences.ts'
import type { TokenValues } from './token-values.ts'

const MAX_OPTIONS = 50

interface LimitFieldsProps {
  values: TokenValues
  onChange: (change: Partial<TokenValues>) => void
  errorAt: (field: string) => string | false
}

export function LimitFields({ values, onChange, errorAt }: LimitFieldsProps): ReactNode {
  const { t } = useTranslation()
  const { currency } = useSettings()
  const money = useMoney()
  const usd = parseDollars(values.budget)
  const converted = currency !== 'USD' && usd > 0 && t('budgets.form.converted', { amount: money(usd) })
  return (
    <div className="mt-3 space-y-4">
      <div className="flex gap-3">
        <Field
          label={t('budgets.form.budget')}
          help={joinSentences(converted, t('budgets.form.budgetHelp'))}
          error={errorAt('budget')}
          className="flex-1"
        >
          {(control) => (
            <Input
              {...control}
              inputMode="decimal"
              placeholder={t('budgets.form.noBudget')}
              value={values.budget}
              onChange={(event) => onChange({ budget: event.target.value })}
            />
          )}
        </Field>
        <Field label={t('budgets.form.per')} error={errorAt('per')} className="w-36">
          {(control) => (
            <Select
              {...control}
              value={values.per}
              onChange={(event) => onChange({ per: event.target.value as Period })}
            >
              {PERIODS.map((per) => (
                <option key={per} value={per}>
                  {t(`budgets.form.period.${per}`)}
                </option>
              ))}
            </Select>
          )}
        </Field>
      </div>
      <Field label={t('budgets.form.expires')} help={t('budgets.form.expiresHelp')} error={errorAt('expires')}>
        {(control) => (
          <Input
            {...control}
            placeholder={t('budgets.form.never')}
            value={values.expires}
            onChange={(event) => onChange({ expires: event.target.value })}
          />
        )}
      </Field>
      <div className="space-y-2">
        <Checkbox
          checked={values.models !== null}
          onChange={(event) => onChange({ models: event.target.checked ? [] : null })}
        >
          {t('budgets.form.onlySome')}
        </Checkbox>
        {values.models && (
          <ModelList names={values.models} error={errorAt('models')} onChange={(models) => onChange({ models })} />
        )}
      </div>
    </div>
  )
}

interface ModelListProps {
  names: string[]
  error: string | false
  onChange: (names: string[]) => void
}

function ModelList({ names, error, onChange }: ModelListProps): ReactNode {
  const { t } = useTranslation()
  const [typed, setTyped] = useState('')
  const named = [...useRoutes(), ...useModels()].map(({ name }) => name)
  const matches = [...new Set([...named, ...Object.values(ROLE_NAMES)])].filter(
    (name) => !names.includes(name) && name.toLowerCase().includes(typed.trim().toLowerCase()),
  )

  function add(name: string): void {
    onChange([...new Set([...names, name])])
    setTyped('')
  }

  return (
    <Field label={t('budgets.form.models')} help={t('budgets.form.modelsHelp')} error={error}>
      {(control) => (
        <>
          <div className="mb-2 flex flex-wrap gap-1.5 empty:hidden">
            {names.map((name) => (
              <Chip
                key={name}
                aria-label={t('budgets.form.remove', { name })}
                onClick={() => {
                  onChange(names.filter((other) => other !== name))
                  document.getElementById(control.id)?.focus()
                }}
              >
                {name}
                <X size={12} />
              </Chip>
            ))}
          </div>
          <Combobox
            {...control}
            listLabel={t('budgets.form.choices')}
            placeholder={t('budgets.form.add')}
            options={matches.slice(0, MAX_OPTIONS)}
            status={t('budgets.form.matches', { n: matches.length })}
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
            // Enter would otherwise save the token without the name that was being typed.
            onKeyDownCapture={(event) => {
              if (event.key !== 'Enter' || typed === '' || event.nativeEvent.isComposing) return
              event.preventDefault()
              if (matches.length === 1 && matches[0]) add(matches[0])
            }}
            onPick={add}
          />
        </>
      )}
    </Field>
  )
}
