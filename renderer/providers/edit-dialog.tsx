import { zodResolver } from '@hookform/resolvers/zod'
import { Plus } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { FormProvider, useForm, useFormContext, useWatch } from 'react-hook-form'
import { useTranslation } from 'react-i18next'
import { errorInfoOf } from '#renderer/core/error-info.ts'
import { isNumberOrBlank } from '#renderer/core/number-in.ts'
import { usePresets, usePreview, useProtocols } from '#renderer/core/queries.ts'
import { fieldAtFault } from '#renderer/model-form/fault.ts'
import { FieldAtFault, FormField } from '#renderer/model-form/form-field.tsx'
import { HeaderFields } from '#renderer/model-form/header-fields.tsx'
import { KeyFields } from '#renderer/model-form/key-fields.tsx'
import { checkConnection, schemaOf } from '#renderer/model-form/schema.ts'
import { protocolOf } from '#renderer/model-form/values.ts'
import { Chip } from '#renderer/ui/chip.tsx'
import { Input } from '#renderer/ui/controls.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { type ProviderView, withBaseUrl } from '#shared/providers.ts'
import { EditFrame } from './edit-frame.tsx'
import { useModelsOf } from './jobs.ts'
import { useProviderEdit } from './use-provider-edit.ts'
import { affectedProtocols, needsCredentialsAgain, patchOf, type ProviderValues, providerValuesOf } from './values.ts'

interface EditDialogProps {
  provider: ProviderView
  /** Shows the keys alone, to replace them all. */
  keysOnly?: boolean
  /** Opens ready for a key, where the provider is set to send none. */
  wantsKey?: boolean
  /** Tests the models that are waiting for this edit. It is called once the edit is saved. */
  onRetest?: () => void
  onClose: () => void
}

export function EditDialog({ provider, keysOnly = false, wantsKey, onRetest, onClose }: EditDialogProps): ReactNode {
  const { t } = useTranslation()
  // It stays as it was on opening, so that an edit made elsewhere is a conflict and is not overwritten.
  const [saved] = useState(provider)
  const protocols = useProtocols()
  const preset = usePresets().find(({ id }) => id === saved.preset)
  const form = useForm<ProviderValues>({
    defaultValues: { ...providerValuesOf(protocols, saved), ...(wantsKey && { no_key: false }) },
    resolver: zodResolver(
      schemaOf<ProviderValues>((values, refuse) => {
        if (!values.name.trim()) refuse('name', 'name')
        if (!isNumberOrBlank(values.price_multiplier)) refuse('number', 'price_multiplier')
        // A provider that waits for a key can be renamed without one.
        checkConnection(values, refuse, { ...saved, key_status: saved.key_status === 'none' ? 'none' : 'set' })
      }),
    ),
  })
  const values = useWatch({ control: form.control, compute: (all: ProviderValues) => all })
  const { api_protocol, base_url, no_key } = values
  const key_travels_in_clear = usePreview({ api_protocol, base_url, no_key })?.key_travels_in_clear ?? false
  const preview = { key_travels_in_clear, needs_key_again: needsCredentialsAgain(base_url, saved) }
  const changed = affectedProtocols(patchOf(values, saved), saved)
  const affected = useModelsOf(saved.id).filter((model) => changed.includes(model.api_protocol))
  const edit = useProviderEdit(saved.id, () => {
    onRetest?.()
    onClose()
  })
  const error = errorInfoOf(edit.refusal)
  const field = error ? fieldAtFault(error, protocolOf(protocols, api_protocol)) : undefined

  return (
    <Dialog
      title={t(keysOnly ? 'keys.replaceAllTitle' : 'providers.edit.title', { name: saved.name })}
      shape={keysOnly ? 'box' : 'sheet'}
      holdsInput
      onClose={onClose}
    >
      <FormProvider {...form}>
        <EditFrame
          edit={edit}
          affected={affected}
          labels={{ tested: t('form.replace.submit'), untested: t(onRetest ? 'form.saveAndTest' : 'form.save') }}
          incomplete={keysOnly && changed.length === 0 && t('keys.needKey')}
          onSubmit={(tested) =>
            void form.handleSubmit((valid) => edit.send({ patch: patchOf(valid, saved), tested }))()
          }
          onClose={onClose}
        >
          <FieldAtFault error={error} field={field}>
            {!keysOnly && (
              <>
                <FormField name="name" label={t('form.name')} help={t('providers.edit.nameHelp')}>
                  {(control) => <Input {...control} />}
                </FormField>
                <UrlFields saved={saved} />
              </>
            )}
            <KeyFields
              saved={saved}
              preset={preset}
              preview={preview}
              takesFocus={wantsKey || saved.key_status === 'missing'}
            />
            {!keysOnly && (
              <>
                <FormField
                  name="price_multiplier"
                  label={t('facts.name.price_multiplier')}
                  help={t('facts.form.price_multiplier')}
                >
                  {(control) => <Input {...control} inputMode="decimal" placeholder="1" className="max-w-32" />}
                </FormField>
                <HeaderFields forgotten={preview.needs_key_again} />
              </>
            )}
          </FieldAtFault>
          {!field && <ErrorNotice error={edit.refusal} />}
        </EditFrame>
      </FormProvider>
    </Dialog>
  )
}

/** A Base URL for each protocol. They share one origin, so the others follow the first to a new one. */
function UrlFields({ saved }: { saved: ProviderView }): ReactNode {
  const { t } = useTranslation()
  const protocols = useProtocols()
  const { getValues, setValue } = useFormContext<ProviderValues>()
  const usual = protocolOf(protocols, getValues('api_protocol'))
  const [shown, setShown] = useState(Object.keys(saved.base_urls))
  const others = protocols.filter((protocol) => protocol !== usual)
  const unshown = others.filter(({ id }) => !shown.includes(id))

  function followOrigin(): void {
    const urls = withBaseUrl(getValues('other_urls'), usual.id, getValues('base_url'))
    for (const { id } of others) setValue(`other_urls.${id}`, urls[id] ?? '')
  }

  function show(id: string): void {
    setValue(`other_urls.${id}`, getValues('base_url'))
    setShown([...shown, id])
  }

  return (
    <>
      <FormField name="base_url" label={t('providers.edit.url', { protocol: usual.label })} onChange={followOrigin}>
        {(control) => <Input {...control} inputMode="url" />}
      </FormField>
      {others
        .filter(({ id }) => shown.includes(id))
        .map(({ id, label }) => (
          <FormField key={id} name={`other_urls.${id}`} label={t('providers.edit.url', { protocol: label })}>
            {(control) => <Input {...control} inputMode="url" placeholder={t('providers.edit.unspoken')} />}
          </FormField>
        ))}
      {unshown.length > 0 && (
        <fieldset aria-label={t('providers.edit.addProtocol')} className="-mt-2 flex flex-wrap gap-1.5">
          {unshown.map(({ id, label }) => (
            <Chip key={id} onClick={() => show(id)}>
              <Plus size={12} />
              {label}
            </Chip>
          ))}
        </fieldset>
      )}
    </>
  )
}
