import { useMutation } from '@tanstack/react-query'
import { CircleAlert, CircleCheck, CircleOff } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { queryClient } from '#renderer/core/queries.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Input } from '#renderer/ui/controls.tsx'
import { CopyButton } from '#renderer/ui/copy-button.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Form } from '#renderer/ui/form.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { BUSY, Status, type StatusLook } from '#renderer/ui/status.tsx'
import { Switch } from '#renderer/ui/switch.tsx'
import { halfWidth } from '#shared/half-width.ts'
import { ContainerAccess, ExtraAddress } from './container-access.tsx'
import { useGateway } from './queries.ts'

const LOOKS = {
  running: { tone: 'good', icon: CircleCheck },
  off: { tone: 'idle', icon: CircleOff },
  failed: { tone: 'bad', icon: CircleAlert },
  changing: BUSY,
} satisfies Record<string, StatusLook>

const isPort = (text: string): boolean => /^[1-9]\d*$/.test(text) && Number(text) <= 65_535

export function StateBar(): ReactNode {
  const { t } = useTranslation()
  const { enabled, port, url, error, host } = useGateway()
  const [typed, setTyped] = useState<string>()
  const [mistyped, setMistyped] = useState(false)
  const configure = useMutation({
    mutationFn: (change: { enabled?: boolean; port?: number }) => api.gateway.configure(change),
    onSuccess(state) {
      queryClient.setQueryData(['gateway'], state)
      setTyped((text) => (Number(halfWidth(text ?? '')) === state.port ? undefined : text))
    },
  })

  /** Turning it on takes a port that was typed but not yet applied. */
  function applyPort(change: { enabled?: true } = {}): void {
    const text = typed && halfWidth(typed)
    if (text === undefined) configure.mutate(change)
    else if (isPort(text)) configure.mutate({ ...change, port: Number(text) })
    else setMistyped(true)
  }

  const settled = url ? 'running' : error ? 'failed' : 'off'
  const state = configure.isPending ? 'changing' : settled
  const retry = <Button onClick={() => applyPort({ enabled: true })}>{t('common.retry')}</Button>
  return (
    <div className="space-y-2 border-b py-2.5 pr-3 pl-5">
      <div className="flex items-center gap-4">
        <Switch
          checked={enabled}
          onChange={(on) => (on ? applyPort({ enabled: true }) : configure.mutate({ enabled: false }))}
        >
          {t('gateway.switch')}
        </Switch>
        <div role="status" className="shrink-0">
          <Status {...LOOKS[state]}>{t(`gateway.state.${state}`)}</Status>
        </div>
        <div className="flex min-w-0 flex-1 items-center gap-1">
          {url && <code className="truncate select-all">{url}</code>}
          {url && <CopyButton label={t('gateway.copyAddress')} text={url} />}
          {settled === 'off' && (
            <p className="text-xs text-muted">{host ? t('gateway.offTextExtra', { host }) : t('gateway.offText')}</p>
          )}
        </div>
        <ContainerAccess />
        <Form className="flex items-center gap-2" onSubmit={() => typed !== undefined && applyPort()}>
          <label className="flex items-center gap-2 text-muted">
            {t('gateway.port.label')}
            <Input
              inputMode="numeric"
              aria-invalid={mistyped}
              value={typed ?? port}
              onChange={(event) => {
                setTyped(event.target.value)
                setMistyped(false)
                if (configure.isError) configure.reset()
              }}
              className="max-w-18 tabular-nums"
            />
          </label>
          {typed !== undefined && <Button type="submit">{t('gateway.port.apply')}</Button>}
        </Form>
      </div>
      {mistyped ? (
        <Notice tone="bad">{t('gateway.port.invalid')}</Notice>
      ) : (
        <ErrorNotice error={configure.error ?? error} action={error && retry} />
      )}
      <ExtraAddress />
    </div>
  )
}
