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
  /** Without one, the dialog's owner reports how it went. */
  action?: { isPending: boolean; error: unknown }
  disabledReason?: string | false
  onConfirm: () => void
  onClose: () => void
  /** Shown under the text. */
  children?: ReactNode
}

/** Asks before something that cannot be undone, and stays open to show a refusal. */
export function ConfirmDialog(props: ConfirmDialogProps): ReactNode {
  const { title, text, submit, action, disabledReason, onConfirm, onClose, children } = props
  const { t } = useTranslation()
  return (
    <Dialog title={title} shape="alert" onClose={onClose}>
      <div className="space-y-4 overflow-y-auto p-5">
        <p className="wrap-anywhere text-muted">{text}</p>
        {children}
        <ErrorNotice error={action?.error} />
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>{t('common.cancel')}</Button>
          <Button
            variant="danger"
            disabledReason={action?.isPending ? t('common.working') : disabledReason}
            onClick={() => onConfirm()}
          >
            {submit}
          </Button>
        </div>
      </div>
    </Dialog>
  )
}
