import { KeyRound, Plus, X } from 'lucide-react'
import { type ClipboardEvent, type ReactNode, useEffect } from 'react'
import { useFieldArray, useFormContext, useWatch } from 'react-hook-form'
import { useTranslation } from 'react-i18next'
import type { OfferedPreset } from '#renderer/core/queries.ts'
import { masked } from '#renderer/providers/key-status.tsx'
import { MAX_KEYS } from '#shared/limits.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Chip } from '#renderer/ui/chip.tsx'
import { Checkbox, Input } from '#renderer/ui/controls.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import type { ModelPreview } from '#shared/models.ts'
import { FormField } from './form-field.tsx'
import type { Problem } from './schema.ts'
import { type ConnectionValues, type FormValues, keyCount, type SavedCredentials } from './values.ts'

const KEY_ORDERS = ['in_turn', 'random'] as const

interface KeyFieldsProps {
  saved?: SavedCredentials
  preset?: OfferedPreset
  preview?: Pick<ModelPreview, 'needs_key_again' | 'key_travels_in_clear'>
  takesFocus?: boolean
  /** Shown where there are several keys. */
  children?: ReactNode
}

export function KeyFields({ saved, preset, preview, takesFocus, children }: KeyFieldsProps): ReactNode {
  const { t } = useTranslation()
  const { register, setValue, getValues, setFocus, setError, clearErrors } = useFormContext<ConnectionValues>()
  const [noKey, isVariable, key] = useWatch<ConnectionValues, ['no_key', 'key_is_variable', 'key']>({
    name: ['no_key', 'key_is_variable', 'key'],
  })
  const more = useFieldArray<ConnectionValues, 'more_keys'>({ name: 'more_keys' })
  const count = keyCount({ key, more_keys: more.fields }, saved)
  const firstAdded = count - more.fields.length + 1
  const kept = saved?.key_status === 'set' && !preview?.needs_key_again
  const outline = kept ? saved.key_hints.map(masked).join('  ') : undefined
  const found = preset?.key_variable_is_set && preset.key_variable
  const keptHelp = saved && saved.key_count > 1 ? t('form.pool.kept', { total: saved.key_count }) : t('form.keyKept')
  const keyHelp = !noKey && (kept ? keptHelp : t('form.keyHelp'))
  const keyPlaceholder = noKey ? t('form.keyNotSent') : outline
  useEffect(() => {
    if (takesFocus) setFocus('key')
  }, [takesFocus, setFocus])

  /** Always replaces the text, so that a typed key is never uncovered as a variable's name. */
  function restart(asVariable: boolean, text = ''): void {
    setValue('key', text)
    setValue('key_is_variable', asVariable)
    more.replace([])
    clearErrors('key')
  }

  /** An input would join several lines into one key, so each gets a row. Row 0 is the first key's. */
  function spreadLines(event: ClipboardEvent, row: number): void {
    const lines = event.clipboardData
      .getData('text')
      .split(/[\r\n]+/)
      .filter((line) => line.trim())
    if (lines.length < 2 || noKey || isVariable) return
    event.preventDefault()
    const typed = [key, ...getValues('more_keys').map(({ value }) => value)]
    const [first = '', ...rest] = typed.toSpliced(row, 1, ...lines)
    const more_keys = rest.filter((value) => value.trim()).map((value) => ({ value }))
    if (keyCount({ key: first, more_keys }, saved) > MAX_KEYS) {
      return setError('key', { message: 'too_many_keys' satisfies Problem })
    }
    setValue('key', first)
    more.replace(more_keys)
    clearErrors(['key', 'more_keys'])
    setFocus('key')
  }

  function removeRow(index: number): void {
    more.remove(index)
    clearErrors('key')
    setFocus('key')
  }

  function switchTo(asVariable: boolean, text?: string): void {
    restart(asVariable, text)
    setFocus('key')
  }

  return (
    <>
      {preview?.needs_key_again && !noKey && (
        <Notice tone="warn">
          {t('form.keyAgain', { keys: saved?.key_count, headers: saved?.header_names.length })}
        </Notice>
      )}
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
              onPaste={(event) => spreadLines(event, 0)}
              placeholder={isVariable ? (preset?.key_variable ?? 'MY_API_KEY') : keyPlaceholder}
              className="read-only:bg-canvas"
            />
          )}
        </FormField>
        <div className="absolute -top-0.5 right-0 text-muted">
          <Checkbox {...register('no_key', { onChange: () => restart(false) })}>{t('form.noKey')}</Checkbox>
        </div>
        {more.fields.map(({ id }, index) => {
          const position = firstAdded + index
          return (
            <div key={id} className="flex gap-1.5">
              <FormField
                name={`more_keys.${index}.value`}
                label={t('keys.numbered', { position })}
                className="grid flex-1 grid-cols-[3.25rem_1fr] items-baseline [&>div]:col-start-2 [&>label]:font-normal"
              >
                {(control) => (
                  <Input
                    {...control}
                    type="password"
                    placeholder={t('form.pool.paste')}
                    onPaste={(event) => spreadLines(event, index + 1)}
                  />
                )}
              </FormField>
              <Button
                variant="ghost"
                icon={X}
                aria-label={t('keys.removeAt', { position })}
                onClick={() => removeRow(index)}
              />
            </div>
          )
        })}
        {!noKey && (
          <div className="flex flex-wrap items-center gap-1.5">
            {found && !isVariable && (
              <Chip onClick={() => switchTo(true, found)}>
                <KeyRound size={12} className="text-accent" />
                {t('form.variable.use', { name: found })}
              </Chip>
            )}
            <Chip onClick={() => switchTo(!isVariable)}>
              {t(isVariable ? 'form.variable.type' : 'form.variable.any')}
            </Chip>
            {!isVariable && count < MAX_KEYS && (
              <Chip onClick={() => more.append({ value: '' })}>
                <Plus size={12} />
                {t('form.pool.add')}
              </Chip>
            )}
            {count > 1 && children}
          </div>
        )}
        {preview?.key_travels_in_clear && <Notice tone="warn">{t('form.plainHttp')}</Notice>}
      </div>
    </>
  )
}

export function KeyOrderField(): ReactNode {
  const { t } = useTranslation()
  const { register } = useFormContext<FormValues>()
  return (
    <div role="radiogroup" aria-label={t('form.pool.order')} className="ml-auto flex gap-3 text-xs">
      {KEY_ORDERS.map((order) => (
        <label key={order} className="flex min-h-6 items-center gap-1.5">
          <input type="radio" value={order} {...register('key_order')} className="size-3.5" />
          {t(`form.pool.${order}`)}
        </label>
      ))}
    </div>
  )
}
