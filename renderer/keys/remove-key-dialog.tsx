import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '#renderer/ui/button.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import type { ModelView } from '#shared/models.ts'
import { masked } from './pool.ts'
import { useRemoveKey } from './queries.ts'

interface RemoveKeyDialogProps {
  model: ModelView
  position: number
  onClose: () => void
}

export function RemoveKeyDialog({ model, position, onClose }: RemoveKeyDialogProps): ReactNode {
  const { t } = useTranslation()
  const remove = useRemoveKey(model)
  const [opened] = useState(model)
  // The position may now be another key's.
  const moved = model.key_revision !== opened.key_revision
  return (
    <Dialog
      title={t('keys.removeTitle', { key: masked(opened.key_hints[position - 1]) })}
      shape="alert"
      onClose={onClose}
    >
      <div className="space-y-4 p-5">
        <p className="wrap-anywhere text-muted">{t('keys.removeText', { name: model.name })}</p>
        <ErrorNotice error={remove.error} />
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>{t('common.cancel')}</Button>
          <Button
            variant="danger"
            disabledReason={remove.isPending ? t('form.saving') : moved && t('keys.moved')}
            onClick={() => remove.mutate(position, { onSuccess: onClose })}
          >
            {t('keys.remove')}
          </Button>
        </div>
      </div>
    </Dialog>
  )
}
