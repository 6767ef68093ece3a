import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useUpdateSettings } from '#renderer/core/mutations.ts'
import { useSettings } from '#renderer/core/queries.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Input } from '#renderer/ui/controls.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { DEFAULT_SETTINGS, settingsSchema } from '#shared/settings.ts'
import { Section } from './section.tsx'

const { shape } = settingsSchema
const RANGES = {
  silence_seconds: shape.silence_seconds,
  probe_seconds: shape.probe_seconds.unwrap(),
  max_image_mib: shape.max_image_mib,
  max_images: shape.max_images,
  max_images_total_mib: shape.max_images_total_mib,
  max_request_mib: shape.max_request_mib,
}
type Limit = keyof typeof RANGES
const LIMITS = Object.keys(RANGES) as Limit[]

/** Only what the user has touched, so that another window's changes show through and survive. */
type Edits = Partial<Record<Limit, string>>

function valuesOf(edits: Edits): Partial<Record<Limit, number | null>> {
  const touched = LIMITS.filter((limit) => limit in edits)
  return Object.fromEntries(
    touched.map((limit) => [limit, edits[limit]?.trim() ? Number(edits[limit]) : DEFAULT_SETTINGS[limit]]),
  )
}

export function LimitsSection(): ReactNode {
  const { t } = useTranslation()
  const saved = useSettings()
  const update = useUpdateSettings()
  const [edits, setEdits] = useState<Edits>({})
  const [refused, setRefused] = useState<PropertyKey[]>([])

  function edit(limit: Limit, text: string): void {
    update.reset()
    setEdits({ ...edits, [limit]: text })
    setRefused(refused.filter((other) => other !== limit))
  }

  function save(): void {
    const { data, error } = settingsSchema.partial().safeParse(valuesOf(edits))
    if (error) setRefused(error.issues.flatMap(({ path }) => path))
    else update.mutate(data, { onSuccess: () => setEdits({}) })
  }

  return (
    <Section title={t('settings.limits.title')}>
      <form
        className="space-y-4 p-4"
        onSubmit={(event) => {
          event.preventDefault()
          save()
        }}
      >
        <div className="grid grid-cols-2 gap-4">
          {LIMITS.map((limit) => (
            <Field
              key={limit}
              label={t(`settings.limits.${limit}.label`)}
              help={t(`settings.limits.${limit}.help`)}
              error={
                refused.includes(limit) &&
                t('settings.limits.range', { min: RANGES[limit].minValue, max: RANGES[limit].maxValue })
              }
            >
              {(control) => (
                <Input
                  {...control}
                  inputMode="numeric"
                  placeholder={String(DEFAULT_SETTINGS[limit] ?? t('settings.limits.automatic'))}
                  value={edits[limit] ?? saved[limit] ?? ''}
                  onChange={({ target }) => edit(limit, target.value)}
                  className="tabular-nums"
                />
              )}
            </Field>
          ))}
        </div>
        <ErrorNotice error={update.error} />
        <div className="flex items-center gap-3">
          <p className="flex-1 text-xs text-muted">{t('settings.limits.blank')}</p>
          <output className="text-muted">{update.isSuccess && t('settings.limits.saved')}</output>
          <Button type="submit" disabledReason={update.isPending && t('form.saving')}>
            {t('settings.limits.save')}
          </Button>
        </div>
      </form>
    </Section>
  )
}
