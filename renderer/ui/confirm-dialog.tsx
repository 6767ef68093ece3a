import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from './button.tsx'
import { Dialog } from './dialog.tsx'
import { ErrorNotice } from './error-notice.tsx'

interface ConfirmDialogProps {
  title: string
  /** What will be lost. */
  text: string
  submit: string
  action: { mutate: () => void; isPending: boolean; error: unknown }
  onClose: () => void
}

/** Asks before something that cannot be undone, and stays open to show a refusal. */
export function ConfirmDialog({ title, text, submit, action, onClose }: ConfirmDialogProps): ReactNode {
  const { t } = useTranslation()
  return (
    <Dialog title={title} shape="alert" onClose={onClose}>
      <div className="space-y-4 p-5">
        <p className="text-muted">{text}</p>
        <ErrorNotice error={action.error} />
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>{t('common.cancel')}</Button>
          <Button
            variant="danger"
            disabledReason={action.isPending && t('common.working')}
            onClick={() => action.mutate()}
          >
            {submit}
          </Button>
        </div>
      </div>
    </Dialog>
  )
}
