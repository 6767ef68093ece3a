import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useUpdateSettings } from '#renderer/core/mutations.ts'
import { useSettings } from '#renderer/core/queries.ts'
import { Select } from '#renderer/ui/controls.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { settingsSchema } from '#shared/settings.ts'
import { Row, Section } from './section.tsx'

export function AppearanceSection(): ReactNode {
  const { t } = useTranslation()
  const update = useUpdateSettings()
  const shown = { ...useSettings(), ...(update.isPending && update.variables) }
  return (
    <>
      <Section title={t('settings.appearance')}>
        {(['language', 'theme'] as const).map((setting) => (
          <Row key={setting} label={t(`settings.${setting}`)}>
            {(labelId) => (
              <Select
                aria-labelledby={labelId}
                value={shown[setting]}
                onChange={(event) => update.mutate({ [setting]: event.target.value })}
                className="w-48"
              >
                {settingsSchema.shape[setting].options.map((value) => (
                  <option key={value} value={value}>
                    {t(`settings.choice.${value}`)}
                  </option>
                ))}
              </Select>
            )}
          </Row>
        ))}
      </Section>
      <ErrorNotice error={update.error} />
    </>
  )
}
