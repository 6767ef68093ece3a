import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '#renderer/ui/button.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import type { ModelProps } from './use-commands.ts'

export function DeleteDialog({ model, act, onClose }: ModelProps & { onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  function remove(): void {
    act({ action: 'remove', id: model.id })
    onClose()
  }
  return (
    <Dialog title={t('models.delete.title', { name: model.name })} shape="alert" onClose={onClose}>
      <div className="space-y-4 p-5">
        <p className="text-muted">{t('models.delete.text')}</p>
        {model.is_default && <Notice tone="warn">{t('models.delete.isDefault')}</Notice>}
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>{t('common.cancel')}</Button>
          <Button variant="danger" onClick={remove}>
            {t('models.action.delete')}
          </Button>
        </div>
      </div>
    </Dialog>
  )
}
