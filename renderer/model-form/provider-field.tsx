import type { ReactNode } from 'react'
import { useFormContext, useWatch } from 'react-hook-form'
import { useTranslation } from 'react-i18next'
import { useProviders } from '#renderer/core/queries.ts'
import { hrefOf, providerRoute } from '#renderer/core/route.ts'
import { Select } from '#renderer/ui/controls.tsx'
import type { ModelView } from '#shared/models.ts'
import { FormField } from './form-field.tsx'
import type { FormValues } from './values.ts'

/** Puts the model on a provider that exists, in place of a URL and keys of its own. */
export function ProviderField({ saved, original }: { saved?: ModelView; original?: ModelView }): ReactNode {
  const { t } = useTranslation()
  const providers = useProviders()
  const { getValues, setValue } = useFormContext<FormValues>()
  const chosen = useWatch<FormValues, 'provider'>({ name: 'provider' })
  const own = providers.find(({ id }) => id === (saved ?? original)?.provider_id)
  if (providers.length === 0) return null

  function followProvider(): void {
    const { provider, api_protocol } = getValues()
    const spoken = Object.keys(providers.find(({ name }) => name === provider)?.base_urls ?? {})
    if (spoken[0] && !spoken.includes(api_protocol)) setValue('api_protocol', spoken[0])
  }

  const movesAlone = saved && own && own.models.length > 1 && (
    <>
      {t('form.provider.movesAlone', { name: own.name })}{' '}
      <a href={hrefOf(...providerRoute(own.id, 'edit'))} className="text-accent underline underline-offset-2">
        {t('form.provider.editInstead', { total: own.models.length })}
      </a>
    </>
  )
  return (
    <FormField
      name="provider"
      label={t('form.provider.label')}
      help={chosen ? t('form.provider.joins', { name: chosen }) : movesAlone}
      onChange={followProvider}
    >
      {(control) => (
        <Select {...control}>
          <option value="">{own ? `${own.name} · ${own.host}` : t('form.provider.none')}</option>
          {providers
            .filter((provider) => provider !== own)
            .map(({ id, name, host }) => (
              <option key={id} value={name}>
                {name} · {host}
              </option>
            ))}
        </Select>
      )}
    </FormField>
  )
}
