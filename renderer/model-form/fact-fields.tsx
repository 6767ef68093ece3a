import type { ReactNode } from 'react'
import { useWatch } from 'react-hook-form'
import { useTranslation } from 'react-i18next'
import { Input, Select } from '#renderer/ui/controls.tsx'
import { ABILITIES, type Fact, type Facts, NO_FACTS, USER_RATES } from '#shared/facts.ts'
import type { ModelKind } from '#shared/models.ts'
import { TOKEN_FACTS } from './fact-values.ts'
import { FormField } from './form-field.tsx'
import type { FormValues } from './values.ts'

/** The value that applies while the field is blank. It is unknown while the user's own value hides it. */
function defaultOf<Value>(fact: Fact<Value> | null): Value | undefined {
  return fact?.source === 'user' ? undefined : fact?.value
}

export function FactFields({ kind, known = NO_FACTS }: { kind: ModelKind; known?: Facts }): ReactNode {
  const { t } = useTranslation()
  const isChat = kind === 'chat'
  // A price is replaced whole, so once one rate is typed, none of the known rates applies.
  const hasOwnPrice = useWatch({ compute: ({ facts }: FormValues) => USER_RATES.some((name) => facts[name].trim()) })
  const price = hasOwnPrice ? undefined : defaultOf(known.price)
  const yesOrNo = (value: boolean): string => t(value ? 'facts.yes' : 'facts.no')
  return (
    <div className="mt-2 space-y-4">
      <p className="text-xs text-muted">{t('facts.form.help')}</p>
      <fieldset>
        <legend className="mb-2 text-muted">{t('facts.form.price')}</legend>
        <div className="grid grid-cols-3 gap-3">
          {USER_RATES.slice(0, isChat ? undefined : 1).map((name) => (
            <FormField key={name} name={`facts.${name}`} label={t(`facts.rate.${name}`)}>
              {(control) => <Input {...control} inputMode="decimal" placeholder={price?.[name]?.toString()} />}
            </FormField>
          ))}
        </div>
      </fieldset>
      <div className="grid grid-cols-2 gap-3">
        {TOKEN_FACTS.slice(0, isChat ? undefined : 1).map((name) => (
          <FormField key={name} name={`facts.${name}`} label={t(`facts.name.${name}`)} help={t(`facts.form.${name}`)}>
            {(control) => <Input {...control} inputMode="numeric" placeholder={defaultOf(known[name])?.toString()} />}
          </FormField>
        ))}
      </div>
      {isChat && (
        <div className="grid grid-cols-3 gap-3">
          {ABILITIES.map((name) => {
            const value = defaultOf(known[name])
            return (
              <FormField key={name} name={`facts.${name}`} label={t(`facts.name.${name}`)}>
                {(control) => (
                  <Select {...control}>
                    <option value="">
                      {value === undefined ? t('form.unset') : t('form.default', { value: yesOrNo(value) })}
                    </option>
                    <option value="true">{yesOrNo(true)}</option>
                    <option value="false">{yesOrNo(false)}</option>
                  </Select>
                )}
              </FormField>
            )
          })}
        </div>
      )}
    </div>
  )
}
