import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { ChosenFile } from '#renderer/core/file-exchange.ts'
import { Button } from '#renderer/ui/button.tsx'
import { DialogForm } from '#renderer/ui/dialog-form.tsx'
import { FileField } from '#renderer/ui/file-field.tsx'
import { BackupList } from './backup-list.tsx'

interface ChooseStepProps {
  file: ChosenFile
  onFile: (file: ChosenFile) => void
  onChoose: (backup: ChosenFile) => void
  onClose: () => void
}

export function ChooseStep({ file, onFile, onChoose, onClose }: ChooseStepProps): ReactNode {
  const { t } = useTranslation()
  return (
    <DialogForm
      onSubmit={() => onChoose(file)}
      buttons={
        <>
          <Button onClick={onClose}>{t('common.cancel')}</Button>
          <Button type="submit" variant="primary" disabledReason={!file.path && t('backups.restore.needsFile')}>
            {t('backups.restore.continue')}
          </Button>
        </>
      }
    >
      <FileField label={t('backups.file')} value={file} onChange={onFile} />
      <div>
        <h3 className="mb-1 font-medium">{t('backups.restore.orListed')}</h3>
        <div className="rounded-lg border">
          <BackupList onChoose={(path) => onChoose({ path, name: path })} />
        </div>
      </div>
    </DialogForm>
  )
}
