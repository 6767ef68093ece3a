import { useMutation } from '@tanstack/react-query'
import { ListPlus, Pencil, Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { AddToSuiteDialog } from '#renderer/suites/add-to-suite-dialog.tsx'
import { api } from '#renderer/transport.ts'
import { ConfirmDialog } from '#renderer/ui/confirm-dialog.tsx'
import { type Command, Menu } from '#renderer/ui/menu.tsx'
import type { Turn } from '#shared/playground.ts'
import { SentAttachments } from './attachments.tsx'
import type { ChangeDraft } from './drafts.ts'
import { LongText } from './long-text.tsx'

interface MessageViewProps {
  conversationId: string
  turn: Turn
  /** The conversation's system prompt. */
  system: string
  busy: boolean
  onEdit: ChangeDraft
}

/** A sent message, with its menu. */
export function MessageView({ conversationId, turn, system, busy, onEdit }: MessageViewProps): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const [dialog, setDialog] = useState<'delete' | 'suite'>()
  const remove = useMutation({
    mutationFn: () => api.playground.removeTurn({ workspace, id: conversationId, turn_id: turn.id }),
  })
  const commands: Command[] = [
    {
      label: t('playground.message.edit'),
      icon: Pencil,
      run: () => onEdit({ edit: { turn_id: turn.id, text: turn.text, dropped_images: [], dropped_files: [] } }),
    },
    {
      label: t('suites.add.open'),
      icon: ListPlus,
      disabledReason: !turn.text && t('suites.add.needsText'),
      run: () => setDialog('suite'),
    },
    {
      label: t('playground.message.delete'),
      icon: Trash2,
      danger: true,
      disabledReason: busy && t('playground.message.busy'),
      run: () => setDialog('delete'),
    },
  ]
  function close(): void {
    setDialog(undefined)
    remove.reset()
  }

  return (
    <div className="flex items-end justify-end gap-1">
      <Menu label={t('playground.message.menu')} commands={commands} />
      <div className="max-w-[min(85%,40rem)] min-w-0 space-y-3">
        <SentAttachments turn={turn} />
        {turn.text && (
          <div className="ml-auto w-fit rounded-2xl bg-hover px-3.5 py-2 text-[14px]/6">
            <LongText text={turn.text} />
          </div>
        )}
      </div>
      {dialog === 'suite' && <AddToSuiteDialog text={turn.text} system={system} onClose={close} />}
      {dialog === 'delete' && (
        <ConfirmDialog
          title={t('playground.message.deleteTitle')}
          text={t('playground.message.deleteText')}
          submit={t('playground.delete.action')}
          action={remove}
          onConfirm={() => remove.mutate()}
          onClose={close}
        />
      )}
    </div>
  )
}
