import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { errorInfoOf } from '#renderer/core/error-info.ts'
import { useClosing } from '#renderer/core/use-closing.ts'
import { Button } from './button.tsx'
import { DialogForm } from './dialog-form.tsx'
import { Dialog } from './dialog.tsx'
import { ErrorNotice, useErrorWording } from './error-notice.tsx'
import { Notice } from './notice.tsx'
import { PathField } from './path-field.tsx'
import { BUSY, Status } from './status.tsx'

interface SaveDialogProps<Written> {
  title: string
  suggestedName: string
  /** Closing the dialog aborts the signal. */
  write: (path: string, signal: AbortSignal) => Promise<Written>
  headline: (written: Written) => string
  details?: (written: Written) => ReactNode
  /** Shown above the path. */
  children: ReactNode
  onClose: () => void
}

/** Asks where a file should go, writes it, and says what it holds. */
export function SaveDialog<Written extends { path: string }>(props: SaveDialogProps<Written>): ReactNode {
  const { title, suggestedName, write, headline, details, children, onClose } = props
  const { t } = useTranslation()
  const [path, setPath] = useState('')
  const word = useErrorWording()
  const closing = useClosing()
  const save = useMutation({ mutationFn: () => write(path.trim(), closing()) })
  const pathAtFault = errorInfoOf(save.error)?.field === 'path'

  const { data: written } = save
  return (
    <Dialog title={title} shape="box" holdsInput onClose={onClose}>
      {written ? (
        <DialogForm
          key="written"
          onSubmit={onClose}
          buttons={
            <Button type="submit" variant="primary" autoFocus>
              {t('transfer.done')}
            </Button>
          }
        >
          <Notice tone="info" title={headline(written)}>
            <code className="text-xs select-all">{written.path}</code>
          </Notice>
          {details?.(written)}
        </DialogForm>
      ) : (
        <DialogForm
          onSubmit={() => save.mutate()}
          status={save.isPending && <Status {...BUSY}>{t('common.working')}</Status>}
          buttons={
            <>
              <Button onClick={onClose}>{t('common.cancel')}</Button>
              <Button
                type="submit"
                variant="primary"
                disabledReason={save.isPending ? t('common.working') : !path.trim() && t('transfer.needsFile')}
              >
                {t('transfer.export.submit')}
              </Button>
            </>
          }
        >
          {children}
          <PathField
            label={t('transfer.file')}
            purpose="save"
            suggestedName={suggestedName}
            value={path}
            placeholder={`…/${suggestedName}`}
            error={pathAtFault && word(save.error).hint}
            onChange={(typed) => {
              if (save.isError) save.reset()
              setPath(typed)
            }}
          />
          {!pathAtFault && <ErrorNotice error={save.error} />}
        </DialogForm>
      )}
    </Dialog>
  )
}
