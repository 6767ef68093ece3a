import { Plus, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { useFieldArray } from 'react-hook-form'
import { useTranslation } from 'react-i18next'
import { Button } from '#renderer/ui/button.tsx'
import { Input } from '#renderer/ui/controls.tsx'
import { FormField } from './form-field.tsx'
import type { ConnectionValues } from './values.ts'

const UNLABELLED = 'flex-1 [&>label]:sr-only'

/** `forgotten` says that the stored values will not be kept, as after a move to another host. */
export function HeaderFields({ forgotten = false }: { forgotten?: boolean }): ReactNode {
  const { t } = useTranslation()
  const { fields, append, remove } = useFieldArray<ConnectionValues, 'headers'>({ name: 'headers' })
  return (
    <fieldset className="relative mt-4 space-y-2">
      <legend className="mb-0.5 font-medium">{t('form.headers.title')}</legend>
      <p className="text-xs text-muted">{t('form.headers.help')}</p>
      {fields.map(({ id, name, stored }, index) => (
        <div key={id} className="flex gap-2">
          <FormField name={`headers.${index}.name`} label={t('form.headers.name')} className={UNLABELLED}>
            {(control) => (
              <Input
                {...control}
                readOnly={stored}
                placeholder={t('form.headers.name')}
                className="read-only:bg-canvas"
              />
            )}
          </FormField>
          <FormField name={`headers.${index}.value`} label={t('form.headers.value')} className={UNLABELLED}>
            {(control) => (
              <Input
                {...control}
                type="password"
                placeholder={t(stored && !forgotten ? 'form.headers.kept' : 'form.headers.value')}
              />
            )}
          </FormField>
          <Button
            variant="ghost"
            icon={X}
            aria-label={t('form.headers.remove', { name: name || index + 1 })}
            onClick={() => remove(index)}
          />
        </div>
      ))}
      <Button icon={Plus} onClick={() => append({ name: '', value: '', stored: false })}>
        {t('form.headers.add')}
      </Button>
    </fieldset>
  )
}
