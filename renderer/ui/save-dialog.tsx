import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { errorInfoOf } from '#renderer/core/error-info.ts'
import { download } from '#renderer/core/file-exchange.ts'
import { useClosing } from '#renderer/core/use-closing.ts'
import type { ExportTarget } from '#shared/files.ts'
import { Button } from './button.tsx'
import { DialogForm } from './dialog-form.tsx'
import { Dialog } from './dialog.tsx'
import { ErrorNotice, useErrorWording } from './error-notice.tsx'
import { Notice } from './notice.tsx'
import { PathField, useHasPaths } from './path-field.tsx'
import { BUSY, Status } from './status.tsx'

interface SaveDialogProps<Written> {
  title: string
  suggestedName: string
  /** Closing the dialog aborts the signal. */
  write: (target: ExportTarget, signal: AbortSignal) => Promise<Written>
  headline: (written: Written) => string
  details?: (written: Written) => ReactNode
  /** Shown above the path. */
  children: ReactNode
  onClose: () => void
}

/** Writes a file where the user says, or downloads it in a browser, and says what it holds. */
export function SaveDialog<Written extends { path: string }>(props: SaveDialogProps<Written>): ReactNode {
  const { title, suggestedName, write, headline, details, children, onClose } = props
  const { t } = useTranslation()
  const hasPaths = useHasPaths()
  const [{ path, isChosen }, setTarget] = useState({ path: '', isChosen: false })
  const word = useErrorWording()
  const closing = useClosing()
  const save = useMutation({
    mutationFn(force: boolean) {
      const signal = closing()
      if (hasPaths) return write({ path: path.trim(), force }, signal)
      return download(suggestedName, (temporary) => write({ path: temporary }, signal), signal)
    },
  })
  const failure = errorInfoOf(save.error)
  const isOccupied = failure?.reason === 'file_not_an_export'
  const pathAtFault = hasPaths && !isOccupied && failure?.field === 'path'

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
          onSubmit={() => save.mutate(isChosen)}
          status={save.isPending && <Status {...BUSY}>{t('common.working')}</Status>}
          buttons={
            <>
              <Button onClick={onClose}>{t('common.cancel')}</Button>
              <Button
                type="submit"
                variant="primary"
                disabledReason={
                  save.isPending ? t('common.working') : hasPaths && !path.trim() && t('transfer.needsFile')
                }
              >
                {t(hasPaths ? 'transfer.export.submit' : 'files.download')}
              </Button>
            </>
          }
        >
          {children}
          {hasPaths && (
            <PathField
              label={t('transfer.file')}
              purpose="save"
              suggestedName={suggestedName}
              value={path}
              placeholder={`…/${suggestedName}`}
              error={pathAtFault && word(save.error).hint}
              onChange={(next, chosen) => {
                if (save.isError) save.reset()
                setTarget({ path: next, isChosen: chosen })
              }}
            />
          )}
          {isOccupied ? (
            <Notice
              tone="warn"
              title={t('files.occupied')}
              action={
                <Button variant="danger" onClick={() => save.mutate(true)}>
                  {t('files.replace')}
                </Button>
              }
            >
              {t('files.occupiedText')}
            </Notice>
          ) : (
            !pathAtFault && <ErrorNotice error={save.error} />
          )}
        </DialogForm>
      )}
    </Dialog>
  )
}
