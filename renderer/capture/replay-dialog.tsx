import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { navigate } from '#renderer/core/route.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { ChoiceOptions } from '#renderer/gateway/choice-options.tsx'
import { useChoices } from '#renderer/routes/use-choices.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Select } from '#renderer/ui/controls.tsx'
import { DialogForm } from '#renderer/ui/dialog-form.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import type { ReplayLosses } from '#shared/capture.ts'

interface ReplayDialogProps {
  callId: string
  losses: ReplayLosses
  onClose: () => void
}

export function ReplayDialog({ callId, losses, onClose }: ReplayDialogProps): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const [first] = useChoices()
  const [model, setModel] = useState(first?.name ?? '')
  const replay = useMutation({
    mutationFn: () => api.capture.replay({ workspace, call_id: callId, model }),
    onSuccess: ({ id }) => navigate('playground', id),
  })
  const obstacle = replay.isPending ? t('common.working') : !first && t('reasons.no_model_chosen')
  return (
    <Dialog title={t('capture.replay.title')} shape="box" onClose={onClose}>
      <DialogForm
        onSubmit={() => obstacle || replay.mutate()}
        notes={<ErrorNotice error={replay.error} />}
        buttons={
          <Button type="submit" variant="primary" disabledReason={obstacle}>
            {t('capture.replay.send')}
          </Button>
        }
      >
        <Field label={t('capture.replay.model')} help={t('capture.replay.about')}>
          {(control) => (
            <Select {...control} value={model} onChange={(event) => setModel(event.target.value)}>
              <ChoiceOptions />
            </Select>
          )}
        </Field>
        {losses.fields.length > 0 && (
          <Notice tone="warn" title={t('capture.replay.lost')}>
            <code>{losses.fields.join(', ')}</code>
          </Notice>
        )}
        {losses.adds_message && <Notice tone="info">{t('capture.replay.adds_message')}</Notice>}
      </DialogForm>
    </Dialog>
  )
}
