import { type ReactNode, useRef } from 'react'
import { useFormContext, useWatch } from 'react-hook-form'
import { useTranslation } from 'react-i18next'
import { useModels, useProtocols } from '#renderer/core/queries.ts'
import { Checkbox, Input, Select } from '#renderer/ui/controls.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import type { ModelPreview, ModelView } from '#shared/models.ts'
import { FormField } from './form-field.tsx'
import { type FormValues, suggestName } from './values.ts'

export function EndpointFields({ example, preview }: { example: string; preview?: ModelPreview }): ReactNode {
  const { t } = useTranslation()
  const protocols = useProtocols()
  const urlHelp = preview?.request_url ? (
    <>
      {t('form.requestUrl')} <code className="wrap-anywhere text-ink">{preview.request_url}</code>
    </>
  ) : (
    t('form.baseUrlHelp')
  )
  return (
    <>
      <FormField name="api_protocol" label={t('form.protocol')} help={t('form.protocolHelp')}>
        {(control) => (
          <Select {...control}>
            {protocols.map(({ id, label }) => (
              <option key={id} value={id}>
                {label}
              </option>
            ))}
          </Select>
        )}
      </FormField>
      <FormField name="base_url" label={t('form.baseUrl')} help={urlHelp}>
        {(control) => <Input {...control} inputMode="url" placeholder={example} />}
      </FormField>
    </>
  )
}

export function KeyFields({ saved, preview }: { saved?: ModelView; preview?: ModelPreview }): ReactNode {
  const { t } = useTranslation()
  const { register, resetField } = useFormContext<FormValues>()
  const noKey = useWatch<FormValues, 'no_key'>({ name: 'no_key' })
  const kept = saved?.key_status === 'set' && !preview?.needs_key_again
  const outline = kept ? saved.key_hints.map((hint) => `••••${hint}`).join('  ') : undefined
  return (
    <div className="relative space-y-2">
      <FormField name="key" label={t('form.key')} help={!noKey && t(kept ? 'form.keyKept' : 'form.keyHelp')}>
        {(control) => (
          <Input
            {...control}
            type="password"
            readOnly={noKey}
            placeholder={noKey ? t('form.keyNotSent') : outline}
            className="read-only:bg-canvas"
          />
        )}
      </FormField>
      <div className="absolute -top-0.5 right-0 text-muted">
        <Checkbox {...register('no_key', { onChange: () => resetField('key') })}>{t('form.noKey')}</Checkbox>
      </div>
      {preview?.needs_key_again && !noKey && <Notice tone="warn">{t('form.keyAgain')}</Notice>}
      {preview?.key_travels_in_clear && <Notice tone="warn">{t('form.plainHttp')}</Notice>}
    </div>
  )
}

export function IdentityFields({ saved }: { saved?: ModelView }): ReactNode {
  const { t } = useTranslation()
  const { getValues, setValue, clearErrors } = useFormContext<FormValues>()
  const models = useModels()
  // A saved name never changes unasked, since commands and scripts use it.
  const suggested = useRef(saved ? null : '')

  function followModelId(): void {
    if (getValues('name') !== suggested.current) return
    const taken = models.map(({ name }) => name)
    suggested.current = suggestName(getValues('model'), taken)
    setValue('name', suggested.current)
    clearErrors('name')
  }

  return (
    <div className="grid grid-cols-2 gap-3">
      <FormField name="model" label={t('form.model')} help={t('form.modelHelp')} onChange={followModelId}>
        {(control) => <Input {...control} />}
      </FormField>
      <FormField name="name" label={t('form.name')} help={t('form.nameHelp')}>
        {(control) => <Input {...control} />}
      </FormField>
    </div>
  )
}
