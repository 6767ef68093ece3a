import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { BackupList } from '#renderer/backups/backup-list.tsx'
import { CreateDialog } from '#renderer/backups/create-dialog.tsx'
import { useOpenRestore } from '#renderer/backups/restore-host.tsx'
import { Button } from '#renderer/ui/button.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import type { BackupFile } from '#shared/backups.ts'
import { Row, Section } from './section.tsx'

export function BackupsSection(): ReactNode {
  const { t } = useTranslation()
  const openRestore = useOpenRestore()
  const [creating, setCreating] = useState(false)
  const [created, setCreated] = useState<BackupFile>()
  return (
    <Section title={t('backups.title')}>
      <Row label={t('backups.what')} help={t('backups.whatHelp')}>
        {() => (
          <div className="flex gap-2">
            <Button onClick={() => openRestore({})}>{t('backups.restore.fromFile')}</Button>
            <Button onClick={() => setCreating(true)}>{t('backups.create.open')}</Button>
          </div>
        )}
      </Row>
      {created && (
        <div className="p-3">
          <Notice tone="info" title={t('backups.create.saved')}>
            <code className="text-xs select-all">{created.path}</code>
          </Notice>
        </div>
      )}
      <BackupList onChoose={(path) => openRestore({ path })} />
      {creating && <CreateDialog onCreated={setCreated} onClose={() => setCreating(false)} />}
    </Section>
  )
}
