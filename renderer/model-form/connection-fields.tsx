import type { ReactNode } from 'react'
import { useFormContext, useWatch } from 'react-hook-form'
import { useTranslation } from 'react-i18next'
import { useProtocols } from '#renderer/core/queries.ts'
import { Chip } from '#renderer/ui/chip.tsx'
import { Input, Select } from '#renderer/ui/controls.tsx'
import type { Preset } from '#shared/catalog.ts'
import type { ModelKind, ModelPreview, ModelView } from '#shared/models.ts'
import type { ProviderView } from '#shared/providers.ts'
import { FormField } from './form-field.tsx'
import { ModelField } from './model-field.tsx'
import { endpointsOf, followProtocol, placeholderIn } from './presets.ts'
import type { ConnectionValues } from './values.ts'

interface ProtocolFieldProps {
  preset?: Preset
  /** Only the protocols that have this kind of model can be chosen. */
  kind?: ModelKind
  /** Only the protocols that it speaks are offered. */
  provider?: ProviderView
}

export function ProtocolField({ preset, kind = 'chat', provider }: ProtocolFieldProps): ReactNode {
  const { t } = useTranslation()
  const protocols = useProtocols().filter(({ id }) => !provider || id in provider.base_urls)
  const { getValues, setValue, clearErrors } = useFormContext<ConnectionValues>()
  const protocolId = useWatch<ConnectionValues, 'api_protocol'>({ name: 'api_protocol' })
  const isUnlisted = preset && endpointsOf(preset, protocolId).length === 0

  function followPreset(): void {
    if (!preset) return
    const { base_url, headers } = followProtocol(preset, getValues())
    setValue('base_url', base_url)
    setValue('headers', headers)
    clearErrors('base_url')
  }

  return (
    <FormField
      name="api_protocol"
      className="flex-1"
      label={t('form.protocol')}
      help={isUnlisted ? t('form.protocolUnlisted', { name: preset.name }) : t('form.protocolHelp')}
      onChange={followPreset}
    >
      {(control) => (
        <Select {...control} value={protocolId}>
          {protocols.map(({ id, label, kinds }) => (
            <option key={id} value={id} disabled={!kinds.includes(kind)}>
              {kinds.includes(kind) ? label : t('form.chatOnly', { protocol: label })}
            </option>
          ))}
        </Select>
      )}
    </FormField>
  )
}

export function KindField({ kinds }: { kinds: readonly ModelKind[] }): ReactNode {
  const { t } = useTranslation()
  return (
    <FormField name="kind" label={t('form.kind')} help={t('form.kindHelp')} className="w-32">
      {(control) => (
        <Select {...control}>
          {kinds.map((kind) => (
            <option key={kind} value={kind}>
              {t(`form.kinds.${kind}`)}
            </option>
          ))}
        </Select>
      )}
    </FormField>
  )
}

interface BaseUrlFieldProps {
  example: string
  preset?: Preset
  preview?: ModelPreview
}

export function BaseUrlField({ example, preset, preview }: BaseUrlFieldProps): ReactNode {
  const { t } = useTranslation()
  const { setValue, clearErrors } = useFormContext<ConnectionValues>()
  const [protocolId, baseUrl] = useWatch<ConnectionValues, ['api_protocol', 'base_url']>({
    name: ['api_protocol', 'base_url'],
  })
  const offered = endpointsOf(preset, protocolId)
  const placeholder = placeholderIn(baseUrl)
  const urlHelp = preview?.request_url ? (
    <>
      {t('form.requestUrl')} <code className="wrap-anywhere text-ink">{preview.request_url}</code>
    </>
  ) : (
    t('form.baseUrlHelp')
  )

  function setBaseUrl(url: string): void {
    setValue('base_url', url)
    clearErrors('base_url')
  }

  return (
    <div className="space-y-1.5">
      <FormField
        name="base_url"
        label={t('form.baseUrl')}
        help={placeholder ? t('form.fillIn', { placeholder }) : urlHelp}
      >
        {(control) => <Input {...control} inputMode="url" placeholder={example} />}
      </FormField>
      {preset && offered.length > 1 && (
        <fieldset aria-label={t('form.addresses', { name: preset.name })} className="flex flex-wrap gap-1.5">
          {offered.map(({ base_url }) => (
            <Chip key={base_url} aria-pressed={base_url === baseUrl} onClick={() => setBaseUrl(base_url)}>
              {base_url}
            </Chip>
          ))}
        </fieldset>
      )}
    </div>
  )
}

export function IdentityFields({ saved, onIdChange }: { saved?: ModelView; onIdChange: () => void }): ReactNode {
  const { t } = useTranslation()
  return (
    <div className="grid grid-cols-2 gap-3">
      <ModelField saved={saved} onChange={onIdChange} />
      <FormField name="name" label={t('form.name')} help={t('form.nameHelp')}>
        {(control) => <Input {...control} />}
      </FormField>
    </div>
  )
}
