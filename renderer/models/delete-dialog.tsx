import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { ModelView } from '#shared/models.ts'
import { ConfirmDeletion } from './dependents.tsx'

const MOST_NAMED = 5

interface DeleteDialogProps {
  models: ModelView[]
  onDelete: () => void
  onClose: () => void
}

export function DeleteDialog({ models, onDelete, onClose }: DeleteDialogProps): ReactNode {
  const { t } = useTranslation()
  const names = models.slice(0, MOST_NAMED).map(({ name }) => name)
  const wording = models.length > 1 ? 'models.deleteMany' : 'models.delete'
  function remove(): void {
    onDelete()
    onClose()
  }
  return (
    <ConfirmDeletion
      ids={models.map(({ id }) => id)}
      title={t(`${wording}.title`, { name: names[0], n: models.length })}
      text={t(`${wording}.text`)}
      submit={t('models.action.delete')}
      onConfirm={remove}
      onClose={onClose}
    >
      {models.length > 1 && (
        <p className="line-clamp-3 wrap-anywhere">
          {names.join(', ')} {models.length > MOST_NAMED && t('models.bulk.more', { n: models.length - MOST_NAMED })}
        </p>
      )}
    </ConfirmDeletion>
  )
}
