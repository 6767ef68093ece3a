import { KeyRound } from 'lucide-react'
import type { ReactNode } from 'react'
import { useFormContext, useWatch } from 'react-hook-form'
import { useTranslation } from 'react-i18next'
import type { OfferedPreset } from '#renderer/core/queries.ts'
import { Chip } from '#renderer/ui/chip.tsx'
import { Checkbox, Input } from '#renderer/ui/controls.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import type { ModelPreview, ModelView } from '#shared/models.ts'
import { FormField } from './form-field.tsx'
import type { FormValues } from './values.ts'

interface KeyFieldsProps {
  saved?: ModelView
  preset?: OfferedPreset
  preview?: ModelPreview
}

export function KeyFields({ saved, preset, preview }: KeyFieldsProps): ReactNode {
  const { t } = useTranslation()
  const { register, setValue, setFocus, clearErrors } = useFormContext<FormValues>()
  const [noKey, isVariable] = useWatch<FormValues, ['no_key', 'key_is_variable']>({
    name: ['no_key', 'key_is_variable'],
  })
  const kept = saved?.key_status === 'set' && !preview?.needs_key_again
  const outline = kept ? saved.key_hints.map((hint) => `••••${hint}`).join('  ') : undefined
  const found = preset?.key_variable_is_set && preset.key_variable
  const keyHelp = !noKey && t(kept ? 'form.keyKept' : 'form.keyHelp')
  const keyPlaceholder = noKey ? t('form.keyNotSent') : outline

  /** Always replaces the text, so that a typed key is never uncovered as a variable's name. */
  function restart(asVariable: boolean, text = ''): void {
    setValue('key', text)
    setValue('key_is_variable', asVariable)
    clearErrors('key')
  }

  function switchTo(asVariable: boolean, text?: string): void {
    restart(asVariable, text)
    setFocus('key')
  }

  return (
    <div className="relative space-y-1.5">
      <FormField
        name="key"
        label={t(isVariable ? 'form.variable.label' : 'form.key')}
        help={isVariable ? t('form.variable.help') : keyHelp}
      >
        {(control) => (
          <Input
            {...control}
            type={isVariable ? 'text' : 'password'}
            readOnly={noKey}
            placeholder={isVariable ? (preset?.key_variable ?? 'MY_API_KEY') : keyPlaceholder}
            className="read-only:bg-canvas"
          />
        )}
      </FormField>
      <div className="absolute -top-0.5 right-0 text-muted">
        <Checkbox {...register('no_key', { onChange: () => restart(false) })}>{t('form.noKey')}</Checkbox>
      </div>
      {!noKey && (
        <div className="flex flex-wrap gap-1.5">
          {found && !isVariable && (
            <Chip onClick={() => switchTo(true, found)}>
              <KeyRound size={12} className="text-accent" />
              {t('form.variable.use', { name: found })}
            </Chip>
          )}
          <Chip onClick={() => switchTo(!isVariable)}>
            {t(isVariable ? 'form.variable.type' : 'form.variable.any')}
          </Chip>
        </div>
      )}
      {preview?.needs_key_again && !noKey && <Notice tone="warn">{t('form.keyAgain')}</Notice>}
      {preview?.key_travels_in_clear && <Notice tone="warn">{t('form.plainHttp')}</Notice>}
    </div>
  )
}
