import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { ConfirmDialog } from '#renderer/ui/confirm-dialog.tsx'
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
    <ConfirmDialog
      title={t('keys.removeTitle', { key: masked(opened.key_hints[position - 1]) })}
      text={t('keys.removeText', { name: model.name })}
      submit={t('keys.remove')}
      action={remove}
      disabledReason={moved && t('keys.moved')}
      onConfirm={() => remove.mutate(position, { onSuccess: onClose })}
      onClose={onClose}
    />
  )
}
