import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useUpdateSettings } from '#renderer/core/mutations.ts'
import { numberIn } from '#renderer/core/number-in.ts'
import { useSettings } from '#renderer/core/queries.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Input } from '#renderer/ui/controls.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { Form } from '#renderer/ui/form.tsx'
import { DEFAULT_SETTINGS, type Settings, settingsSchema } from '#shared/settings.ts'

type NumberSetting = { [Name in keyof Settings]: Settings[Name] extends number | null ? Name : never }[keyof Settings]

/** Only what the user has touched, so that another window's changes show through and survive. */
type Edits = Partial<Record<NumberSetting, string>>

interface NumbersFormProps {
  fields: { name: NumberSetting; label: string; help: string }[]
  saveLabel: string
  savedLabel: string
  /** Given a valid change, which is saved only if this calls `save`. */
  confirm?: (change: Partial<Settings>, save: () => void) => void
}

export function NumbersForm({
  fields,
  saveLabel,
  savedLabel,
  confirm = (_, save) => save(),
}: NumbersFormProps): ReactNode {
  const { t } = useTranslation()
  const saved = useSettings()
  const update = useUpdateSettings()
  const [edits, setEdits] = useState<Edits>({})
  const [refused, setRefused] = useState<PropertyKey[]>([])

  function rangeOf(name: NumberSetting): string {
    const schema = settingsSchema.shape[name]
    const { minValue: min, maxValue: max, format } = 'unwrap' in schema ? schema.unwrap() : schema
    return t(format === 'safeint' ? 'settings.limits.range' : 'health.settings.range', { min, max })
  }

  function edit(name: NumberSetting, text: string): void {
    update.reset()
    setEdits({ ...edits, [name]: text })
    setRefused(refused.filter((other) => other !== name))
  }

  function submit(): void {
    const values = fields
      .filter(({ name }) => name in edits)
      .map(({ name }) => [name, numberIn(edits[name] ?? '') ?? DEFAULT_SETTINGS[name]])
    const { data, error } = settingsSchema.partial().safeParse(Object.fromEntries(values))
    if (error) setRefused(error.issues.flatMap(({ path }) => path))
    else confirm(data, () => update.mutate(data, { onSuccess: () => setEdits({}) }))
  }

  return (
    <Form className="space-y-4 p-4" onSubmit={submit}>
      <div className="grid grid-cols-2 gap-4">
        {fields.map(({ name, label, help }) => (
          <Field key={name} label={label} help={help} error={refused.includes(name) && rangeOf(name)}>
            {(control) => (
              <Input
                {...control}
                inputMode="decimal"
                placeholder={String(DEFAULT_SETTINGS[name] ?? t('settings.limits.automatic'))}
                value={edits[name] ?? saved[name] ?? ''}
                onChange={({ target }) => edit(name, target.value)}
                className="tabular-nums"
              />
            )}
          </Field>
        ))}
      </div>
      <ErrorNotice error={update.error} />
      <div className="flex items-center gap-3">
        <p className="flex-1 text-xs text-muted">{t('settings.limits.blank')}</p>
        <output className="text-muted">{update.isSuccess && savedLabel}</output>
        <Button type="submit" disabledReason={update.isPending && t('form.saving')}>
          {saveLabel}
        </Button>
      </div>
    </Form>
  )
}
