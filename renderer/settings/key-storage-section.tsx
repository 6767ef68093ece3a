import { CircleCheck, Lock } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useAbout } from '#renderer/core/queries.ts'
import { Button } from '#renderer/ui/button.tsx'
import { BUSY, Status } from '#renderer/ui/status.tsx'
import { ResetKeyDialog } from './reset-key-dialog.tsx'
import { Row, Section } from './section.tsx'

export function KeyStorageSection(): ReactNode {
  const { t } = useTranslation()
  const { data: about, refetch, isFetching } = useAbout()
  const [resetting, setResetting] = useState(false)
  if (!about) return isFetching && <Status {...BUSY}>{t('settings.keys.checking')}</Status>
  const { source, available } = about.key_storage
  const state = (
    <Status tone={available ? 'good' : 'bad'} icon={available ? CircleCheck : Lock}>
      {t(available ? 'settings.keys.available' : 'settings.keys.unavailable')}
    </Status>
  )
  return (
    <Section title={t('settings.keys.title')}>
      <Row label={t(`settings.keys.${source ?? 'none'}.name`)} help={t(`settings.keys.${source ?? 'none'}.meaning`)}>
        {() => source && state}
      </Row>
      {source && !available && (
        <Row label={t('errors.MODEL_KEY_UNAVAILABLE.message')} help={t(`settings.keys.${source}.remedy`)}>
          {() => (
            <Button disabledReason={isFetching && t('settings.keys.checking')} onClick={() => void refetch()}>
              {t('settings.keys.checkAgain')}
            </Button>
          )}
        </Row>
      )}
      {source && !available && (
        <Row label={t('settings.reset.label')} help={t('settings.reset.help')}>
          {() => <Button onClick={() => setResetting(true)}>{t('settings.reset.open')}</Button>}
        </Row>
      )}
      {resetting && <ResetKeyDialog onClose={() => setResetting(false)} />}
    </Section>
  )
}
