import { ChevronRight } from 'lucide-react'
import { type ReactNode, useLayoutEffect, useRef } from 'react'
import { useFormState } from 'react-hook-form'
import { useTranslation } from 'react-i18next'
import { Input, Select, Textarea } from '#renderer/ui/controls.tsx'
import type { ProtocolInfo } from '#shared/catalog.ts'
import type { ModelKind } from '#shared/models.ts'
import { FormField } from './form-field.tsx'
import type { FormValues } from './values.ts'

interface FieldFoldProps {
  title: string
  /** It opens by itself when one of these is refused. */
  fields: (keyof FormValues)[]
  children: ReactNode
}

export function AdvancedFold({ children }: { children: ReactNode }): ReactNode {
  const { t } = useTranslation()
  return (
    <FieldFold title={t('form.advanced')} fields={['temperature', 'max_output_tokens', 'options', 'headers']}>
      {children}
    </FieldFold>
  )
}

export function FieldFold({ title, fields, children }: FieldFoldProps): ReactNode {
  const fold = useRef<HTMLDetailsElement>(null)
  const { errors, submitCount } = useFormState<FormValues>()
  const holdsError = fields.some((field) => errors[field])
  useLayoutEffect(() => {
    if (!holdsError || !fold.current || fold.current.open) return
    // A folded field cannot take the focus, so the form's own attempt has failed.
    fold.current.open = true
    fold.current.closest('form')?.querySelector<HTMLElement>('[aria-invalid=true]')?.focus()
  }, [holdsError, submitCount])

  return (
    <details ref={fold} className="group border-t pt-3">
      <summary className="flex w-fit cursor-default items-center gap-1.5 rounded py-0.5 font-medium">
        <ChevronRight size={14} className="text-muted group-open:rotate-90" />
        {title}
      </summary>
      {children}
    </details>
  )
}

export function OptionFields({ kind, protocol }: { kind: ModelKind; protocol: ProtocolInfo }): ReactNode {
  const { t } = useTranslation()
  const fieldsOf = (options: ProtocolInfo['options']): ReactNode =>
    options.map((option) => (
      <OptionField key={`${protocol.id}.${option.key}`} protocolId={protocol.id} option={option} />
    ))
  return (
    <div className="mt-3 grid grid-cols-2 gap-x-3 gap-y-4">
      {kind === 'chat' && (
        <>
          <FormField
            name="temperature"
            label={t('form.temperature')}
            help={t('form.temperatureHelp', { max: protocol.max_temperature })}
          >
            {(control) => <Input {...control} inputMode="decimal" placeholder={t('form.unset')} />}
          </FormField>
          <FormField name="max_output_tokens" label={t('form.maxTokens')} help={t('form.maxTokensHelp')}>
            {(control) => <Input {...control} inputMode="numeric" placeholder={t('form.unset')} />}
          </FormField>
        </>
      )}
      {fieldsOf(protocol.options.filter(({ reshapes }) => !reshapes))}
      {kind === 'chat' && (
        <>
          <div className="col-span-2 border-t pt-3">
            <h3 className="font-medium">{t('form.mends.title')}</h3>
            <p className="text-xs text-muted">{t('form.mends.help')}</p>
          </div>
          {fieldsOf(protocol.options.filter(({ reshapes }) => reshapes))}
        </>
      )}
    </div>
  )
}

interface OptionFieldProps {
  protocolId: string
  option: ProtocolInfo['options'][number]
}

function OptionField({ protocolId, option: { key, control } }: OptionFieldProps): ReactNode {
  const { t } = useTranslation()
  const nameOf = (value: string | boolean): string =>
    typeof value === 'string' ? value : t(value ? 'form.on' : 'form.off')
  return (
    <FormField
      name={`options.${protocolId}.${key}`}
      label={t(`options.${key}.label`, { defaultValue: key })}
      help={t(`options.${key}.help`, { defaultValue: '' })}
      className={control.type === 'json' ? 'col-span-2' : undefined}
    >
      {(props) => {
        if (control.type === 'json') {
          return <Textarea {...props} rows={2} placeholder={control.example} className="font-mono text-xs/5" />
        }
        if (control.type === 'text') return <Input {...props} placeholder={control.example} />
        if (control.type === 'number') {
          const { min, max } = control
          const range = min === undefined || max === undefined ? t('form.unset') : t('form.range', { min, max })
          return <Input {...props} inputMode={control.integer ? 'numeric' : 'decimal'} placeholder={range} />
        }
        return (
          <Select {...props}>
            <option value="">
              {control.default === undefined ? t('form.unset') : t('form.default', { value: nameOf(control.default) })}
            </option>
            {(control.type === 'flag' ? [true, false] : control.values).map((value) => (
              <option key={String(value)} value={String(value)}>
                {nameOf(value)}
              </option>
            ))}
          </Select>
        )
      }}
    </FormField>
  )
}
