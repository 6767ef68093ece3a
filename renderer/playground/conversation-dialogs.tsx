import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Input, Select } from '#renderer/ui/controls.tsx'
import { DialogForm } from '#renderer/ui/dialog-form.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { useErrorWording } from '#renderer/ui/error-notice.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { SaveDialog } from '#renderer/ui/save-dialog.tsx'
import { type ConversationSummary, EXPORT_FORMATS, type ExportFormat } from '#shared/playground.ts'

const FORMATS = { markdown: { name: 'Markdown', extension: 'md' }, json: { name: 'JSON', extension: 'json' } }

interface DialogProps {
  conversation: ConversationSummary
  onClose: () => void
}

export function RenameDialog({ conversation, onClose }: DialogProps): ReactNode {
  const { t } = useTranslation()
  const word = useErrorWording()
  const workspace = useWorkspace()
  const [title, setTitle] = useState(conversation.title ?? '')
  const rename = useMutation({
    mutationFn: () => api.playground.rename({ workspace, id: conversation.id, title }),
    onSuccess: onClose,
  })
  return (
    <Dialog title={t('playground.rename.title')} shape="box" holdsInput onClose={onClose}>
      <DialogForm
        onSubmit={() => rename.mutate()}
        buttons={
          <>
            <Button onClick={onClose}>{t('common.cancel')}</Button>
            <Button type="submit" variant="primary" disabledReason={rename.isPending && t('common.working')}>
              {t('playground.rename.action')}
            </Button>
          </>
        }
      >
        <Field label={t('playground.rename.label')} error={rename.isError && word(rename.error).hint}>
          {(control) => (
            <Input
              {...control}
              autoFocus
              value={title}
              onFocus={({ target }) => target.select()}
              onChange={({ target }) => setTitle(target.value)}
            />
          )}
        </Field>
      </DialogForm>
    </Dialog>
  )
}

export function ExportDialog({ conversation: { id }, onClose }: DialogProps): ReactNode {
  const { t, i18n } = useTranslation()
  const workspace = useWorkspace()
  const [format, setFormat] = useState<ExportFormat>('markdown')
  return (
    <SaveDialog
      title={t('playground.export.title')}
      suggestedName={`conversation-${id.slice(0, 8)}.${FORMATS[format].extension}`}
      write={(target, signal) =>
        api.playground.export({ workspace, id, format, language: i18n.language, ...target }, { signal })
      }
      headline={() => t('playground.export.done')}
      onClose={onClose}
    >
      <Field label={t('playground.export.format')} help={t(`playground.export.${format}`)}>
        {(control) => (
          <Select {...control} value={format} onChange={({ target }) => setFormat(target.value as ExportFormat)}>
            {EXPORT_FORMATS.map((one) => (
              <option key={one} value={one}>
                {FORMATS[one].name}
              </option>
            ))}
          </Select>
        )}
      </Field>
    </SaveDialog>
  )
}
