import type { ReactNode } from 'react'
import { useFormContext, useWatch } from 'react-hook-form'
import { useTranslation } from 'react-i18next'
import { useProtocols } from '#renderer/core/queries.ts'
import { Chip } from '#renderer/ui/chip.tsx'
import { Input, Select } from '#renderer/ui/controls.tsx'
import type { Preset } from '#shared/catalog.ts'
import type { ModelKind, ModelPreview, ModelView } from '#shared/models.ts'
import { FormField } from './form-field.tsx'
import { ModelField } from './model-field.tsx'
import { endpointsOf, followProtocol, placeholderIn } from './presets.ts'
import { type FormValues, protocolOf } from './values.ts'

interface EndpointFieldsProps {
  saved?: ModelView
  example: string
  preset?: Preset
  preview?: ModelPreview
  onKindChange?: (kind: ModelKind) => void
}

export function EndpointFields({ saved, example, preset, preview, onKindChange }: EndpointFieldsProps): ReactNode {
  const { t } = useTranslation()
  const protocols = useProtocols()
  const { getValues, setValue, clearErrors } = useFormContext<FormValues>()
  const [protocolId, baseUrl, kind] = useWatch<FormValues, ['api_protocol', 'base_url', 'kind']>({
    name: ['api_protocol', 'base_url', 'kind'],
  })
  const { kinds } = protocolOf(protocols, protocolId)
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

  function followPreset(): void {
    if (!preset) return
    const { base_url, headers } = followProtocol(preset, getValues())
    setBaseUrl(base_url)
    setValue('headers', headers)
  }

  return (
    <>
      <div className="flex gap-3">
        <FormField
          name="api_protocol"
          className="flex-1"
          label={t('form.protocol')}
          help={
            preset && offered.length === 0 ? t('form.protocolUnlisted', { name: preset.name }) : t('form.protocolHelp')
          }
          onChange={followPreset}
        >
          {(control) => (
            <Select {...control}>
              {protocols.map(({ id, label, kinds }) => (
                <option key={id} value={id} disabled={!kinds.includes(kind)}>
                  {kinds.includes(kind) ? label : t('form.chatOnly', { protocol: label })}
                </option>
              ))}
            </Select>
          )}
        </FormField>
        {!saved && kinds.length > 1 && (
          <FormField
            name="kind"
            label={t('form.kind')}
            help={t('form.kindHelp')}
            className="w-32"
            onChange={() => onKindChange?.(getValues('kind'))}
          >
            {(control) => (
              <Select {...control}>
                {kinds.map((choice) => (
                  <option key={choice} value={choice}>
                    {t(`form.kinds.${choice}`)}
                  </option>
                ))}
              </Select>
            )}
          </FormField>
        )}
      </div>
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
    </>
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
