import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useMemo, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { navigate } from '#renderer/core/route.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { ChoiceOptions } from '#renderer/gateway/choice-options.tsx'
import { LongText } from '#renderer/playground/long-text.tsx'
import { useChoices } from '#renderer/routes/use-choices.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Select } from '#renderer/ui/controls.tsx'
import { CopyButton } from '#renderer/ui/copy-button.tsx'
import { DialogForm } from '#renderer/ui/dialog-form.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import type { Captured, ReplayLosses } from '#shared/capture.ts'
import { curlCommand, KEY_VARIABLE, type ShellName, TOKEN_VARIABLE } from '#shared/curl.ts'
import { SHELLS } from '#shared/shells.ts'

export function CurlDialog({ captured, onClose }: { captured: Captured; onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const [nth, setNth] = useState(0)
  const [shell, setShell] = useState<ShellName>(navigator.userAgent.includes('Windows') ? 'PowerShell' : 'POSIX')
  const { request } = captured.requests[nth - 1] ?? captured.client
  const variable = nth === 0 ? TOKEN_VARIABLE : KEY_VARIABLE
  const command = useMemo(() => curlCommand(request, variable, shell), [request, variable, shell])
  return (
    <Dialog title={t('capture.curl.title')} shape="box" onClose={onClose}>
      <div className="space-y-3 overflow-y-auto p-5">
        <div className="grid grid-cols-2 gap-3">
          <Field label={t('capture.curl.request')}>
            {(control) => (
              <Select {...control} value={nth} onChange={(event) => setNth(Number(event.target.value))}>
                <option value={0}>{t('capture.raw.client')}</option>
                {captured.requests.map((_, at) => (
                  <option key={at} value={at + 1}>
                    {t('capture.raw.request', { nth: at + 1 })}
                  </option>
                ))}
              </Select>
            )}
          </Field>
          <Field label={t('capture.curl.shell')}>
            {(control) => (
              <Select {...control} value={shell} onChange={(event) => setShell(event.target.value as ShellName)}>
                {Object.keys(SHELLS).map((name) => (
                  <option key={name}>{name}</option>
                ))}
              </Select>
            )}
          </Field>
        </div>
        <p className="text-muted">
          {command === null
            ? t('reasons.capture_not_whole')
            : t(nth === 0 ? 'capture.curl.token' : 'capture.curl.key', { variable })}
        </p>
        {command !== null && (
          <div className="flex items-start rounded-lg border bg-canvas p-1">
            <div className="min-w-0 flex-1 px-2 py-1.5 font-mono text-xs/5">
              <LongText text={command} />
            </div>
            <CopyButton label={t('capture.curl.copy')} text={command} />
          </div>
        )}
      </div>
    </Dialog>
  )
}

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
