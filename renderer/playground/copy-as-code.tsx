import { useQuery } from '@tanstack/react-query'
import { CodeXml } from 'lucide-react'
import { type ReactNode, Suspense, useMemo, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { DEFAULT_SHELL } from '#renderer/core/default-shell.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { useGateway } from '#renderer/gateway/queries.ts'
import { Snippet } from '#renderer/gateway/snippet.tsx'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Select } from '#renderer/ui/controls.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { TOKEN_VARIABLE } from '#shared/agents.ts'
import type { NextMessage } from '#shared/playground.ts'
import { type CodeLanguage, REQUEST_CODE } from './request-code.ts'

/** Attachments make megabytes of Base64, which would take seconds to lay out. */
const LONGEST_SHOWN = 20_000

type CopyAsCodeProps = Partial<NextMessage> & Pick<NextMessage, 'setup'>

function RequestCode({ id, setup, text = '', images = [], files }: CopyAsCodeProps): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const { url, port } = useGateway()
  const [column, setColumn] = useState(0)
  const [language, setLanguage] = useState<CodeLanguage>(DEFAULT_SHELL === 'PowerShell' ? 'curl (PowerShell)' : 'curl')
  const { data: body, error } = useQuery({
    // The draft cannot change while this is open, and nothing is kept once it closes.
    queryKey: ['request-code', column],
    queryFn: () => api.playground.gatewayRequest({ workspace, id, setup, text, images, files, column }),
    gcTime: 0,
  })
  const code = useMemo(
    () => body && REQUEST_CODE[language](url ?? `http://127.0.0.1:${port}`, body),
    [body, language, url, port],
  )
  return (
    <div className="space-y-4 overflow-y-auto p-5">
      <div className="flex gap-3 *:min-w-0 *:flex-1">
        <Field label={t('gateway.connect.model')}>
          {(control) => (
            <Select {...control} value={column} onChange={({ target }) => setColumn(Number(target.value))}>
              {setup.models.map((name, index) => (
                <option key={index} value={index}>
                  {name}
                </option>
              ))}
            </Select>
          )}
        </Field>
        <Field label={t('playground.code.language')}>
          {(control) => (
            <Select {...control} value={language} onChange={({ target }) => setLanguage(target.value as CodeLanguage)}>
              {Object.keys(REQUEST_CODE).map((name) => (
                <option key={name}>{name}</option>
              ))}
            </Select>
          )}
        </Field>
      </div>
      <ErrorNotice error={error} />
      {code && (
        <Snippet
          title={t('playground.code.request')}
          note={t('playground.code.token', { variable: TOKEN_VARIABLE })}
          code={code}
          longestShown={LONGEST_SHOWN}
        >
          <div className="text-xs text-muted">
            {!url && <p className="text-warn">{t('gateway.connect.off')}</p>}
            {body?.tools !== undefined && <p>{t('playground.code.tools')}</p>}
            {code.length > LONGEST_SHOWN && <p>{t('playground.code.shortened')}</p>}
          </div>
        </Snippet>
      )}
    </div>
  )
}

export function CopyAsCode(props: CopyAsCodeProps): ReactNode {
  const { t } = useTranslation()
  const [isOpen, setOpen] = useState(false)
  return (
    <>
      <Button variant="ghost" icon={CodeXml} aria-label={t('playground.code.title')} onClick={() => setOpen(true)} />
      {isOpen && (
        <Dialog title={t('playground.code.title')} shape="box" onClose={() => setOpen(false)}>
          <Suspense>
            <RequestCode {...props} />
          </Suspense>
        </Dialog>
      )}
    </>
  )
}
