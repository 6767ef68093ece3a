import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '#renderer/ui/button.tsx'
import { DialogForm } from '#renderer/ui/dialog-form.tsx'
import { PathField } from '#renderer/ui/path-field.tsx'
import { BackupList } from './backup-list.tsx'

interface ChooseStepProps {
  typed: string
  onType: (path: string) => void
  onChoose: (path: string) => void
  onClose: () => void
}

export function ChooseStep({ typed, onType, onChoose, onClose }: ChooseStepProps): ReactNode {
  const { t } = useTranslation()
  return (
    <DialogForm
      onSubmit={() => onChoose(typed.trim())}
      buttons={
        <>
          <Button onClick={onClose}>{t('common.cancel')}</Button>
          <Button type="submit" variant="primary" disabledReason={!typed.trim() && t('backups.restore.needsFile')}>
            {t('backups.restore.continue')}
          </Button>
        </>
      }
    >
      <PathField label={t('backups.file')} purpose="open" value={typed} onChange={onType} />
      <div>
        <h3 className="mb-1 font-medium">{t('backups.restore.orListed')}</h3>
        <div className="rounded-lg border">
          <BackupList onChoose={onChoose} />
        </div>
      </div>
    </DialogForm>
  )
}
