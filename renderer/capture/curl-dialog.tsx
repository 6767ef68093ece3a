import { type ReactNode, useMemo, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { DEFAULT_SHELL } from '#renderer/core/default-shell.ts'
import { LongText } from '#renderer/playground/long-text.tsx'
import { Select } from '#renderer/ui/controls.tsx'
import { CopyButton } from '#renderer/ui/copy-button.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { TOKEN_VARIABLE } from '#shared/agents.ts'
import type { Captured } from '#shared/capture.ts'
import { curlCommand, KEY_VARIABLE } from '#shared/curl.ts'
import { type ShellName, SHELLS } from '#shared/shells.ts'

export function CurlDialog({ captured, onClose }: { captured: Captured; onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const [nth, setNth] = useState(0)
  const [shell, setShell] = useState(DEFAULT_SHELL)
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
