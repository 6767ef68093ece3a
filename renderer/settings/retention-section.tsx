import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useSettings } from '#renderer/core/queries.ts'
import { useFormat } from '#renderer/i18n/use-format.ts'
import { api } from '#renderer/transport.ts'
import { ConfirmDialog } from '#renderer/ui/confirm-dialog.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { NumbersForm } from './numbers-form.tsx'
import { Section } from './section.tsx'

const NAME = 'retention_days'

export function RetentionSection(): ReactNode {
  const { t } = useTranslation()
  const { moment } = useFormat()
  const saved = useSettings()[NAME]
  const shortening = useMutation({
    async mutationFn({ days, save }: { days: number; save: () => void }) {
      const expiring = await api.workspaces.expiringCalls({ retention_days: days })
      if (expiring.calls === 0) save()
      return expiring
    },
  })
  const { data: expiring, variables: asked, reset } = shortening
  return (
    <>
      <Section title={t('health.settings.retention')}>
        <NumbersForm
          fields={[{ name: NAME, label: t(`health.settings.${NAME}.label`), help: t(`health.settings.${NAME}.help`) }]}
          saveLabel={t('health.settings.saveRetention')}
          savedLabel={t('health.settings.retentionSaved')}
          confirm={({ [NAME]: days = saved }, save) => (days < saved ? shortening.mutate({ days, save }) : save())}
        />
      </Section>
      <ErrorNotice error={shortening.error} />
      {asked && expiring && expiring.calls > 0 && (
        <ConfirmDialog
          title={t('settings.retention.title', { count: asked.days })}
          text={t('settings.retention.text', { count: expiring.calls, before: moment(expiring.before) })}
          submit={t('settings.retention.submit')}
          onConfirm={() => {
            asked.save()
            reset()
          }}
          onClose={reset}
        />
      )}
    </>
  )
}
