import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { navigate } from '#renderer/core/route.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { ConfirmDialog } from '#renderer/ui/confirm-dialog.tsx'
import { Checkbox, Textarea } from '#renderer/ui/controls.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { type Conversation, isUnderWay, type MessageEdit, type Setup, type Turn } from '#shared/playground.ts'
import type { ChangeDraft } from './drafts.ts'

interface MessageEditorProps {
  conversation: Conversation
  turn: Turn
  setup: Setup
  edit: MessageEdit
  onChange: ChangeDraft
}

export function MessageEditor({ conversation, turn, setup, edit, onChange }: MessageEditorProps): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const input = useRef<HTMLTextAreaElement>(null)
  const [confirming, setConfirming] = useState(false)
  const resend = useMutation({
    mutationFn: (in_new_conversation: boolean) =>
      api.playground.resend({ workspace, id: conversation.id, setup, edit, in_new_conversation }),
    onSuccess({ id }) {
      onChange({ edit: undefined, setup: undefined })
      const isStillOpen = input.current !== null
      if (id !== conversation.id && isStillOpen) navigate('playground', id)
    },
  })
  useEffect(() => {
    const field = input.current
    field?.focus()
    field?.setSelectionRange(field.value.length, field.value.length)
  }, [])

  const later = conversation.turns.length - 1 - conversation.turns.indexOf(turn)
  const busy = conversation.turns.at(-1)?.answers.some(isUnderWay)
  const blocked = resend.isPending ? t('playground.sending') : busy && t('playground.message.busy')

  function keepBoxes(part: 'dropped_images' | 'dropped_files', attachments: { name?: string }[]): ReactNode {
    const dropped = edit[part]
    return attachments.map(({ name }, place) => (
      <Checkbox
        key={place}
        checked={!dropped.includes(place)}
        onChange={({ target }) =>
          onChange({
            edit: { ...edit, [part]: target.checked ? dropped.filter((one) => one !== place) : [...dropped, place] },
          })
        }
      >
        <span className="wrap-anywhere">
          {t('playground.message.keep', { name: name ?? t('playground.image.nth', { n: place + 1 }) })}
        </span>
      </Checkbox>
    ))
  }

  return (
    <div className="ml-auto max-w-3xl space-y-2 rounded-xl border bg-canvas p-3">
      <Textarea
        ref={input}
        aria-label={t('playground.message.edited')}
        value={edit.text}
        onChange={({ target }) => onChange({ edit: { ...edit, text: target.value } })}
        className="field-sizing-content max-h-[30vh] min-h-16 text-[14px]/6"
      />
      {keepBoxes('dropped_images', turn.images)}
      {keepBoxes('dropped_files', turn.files)}
      {!confirming && <ErrorNotice error={resend.error} />}
      <div className="flex flex-wrap justify-end gap-2">
        <Button variant="ghost" onClick={() => onChange({ edit: undefined })}>
          {t('common.cancel')}
        </Button>
        <Button
          variant={later > 0 ? 'primary' : 'secondary'}
          disabledReason={blocked}
          onClick={() => resend.mutate(true)}
        >
          {t('playground.message.sendNew')}
        </Button>
        <Button
          variant={later > 0 ? 'secondary' : 'primary'}
          disabledReason={blocked}
          onClick={() => (later > 0 ? setConfirming(true) : resend.mutate(false))}
        >
          {t('playground.message.resend')}
        </Button>
      </div>
      {confirming && (
        <ConfirmDialog
          title={t('playground.message.replaceTitle')}
          text={t('playground.message.replaceText', { n: later })}
          submit={t('playground.message.replace')}
          action={resend}
          onConfirm={() => resend.mutate(false)}
          onClose={() => setConfirming(false)}
        />
      )}
    </div>
  )
}
