import { useMutation, useQuery } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { queryClient } from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { useChoices } from '#renderer/routes/use-choices.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { Switch } from '#renderer/ui/switch.tsx'
import { AGENTS } from '#shared/agents.ts'
import type { ConnectionView } from '#shared/connections.ts'
import { ConnectionDialog, type Intent } from './connection-dialog.tsx'
import { useGateway } from './queries.ts'

const LOGIN_KEY = ['gateway', { login: true }]

/** A switch for each agent, which points its own settings at the gateway. */
export function AgentSwitches(): ReactNode {
  const { t } = useTranslation()
  const { enabled } = useGateway()
  const hasModels = useChoices().length > 0
  const [intent, setIntent] = useState<Intent>()
  const { data: agents = [], error } = useQuery({
    queryKey: ['gateway', { connections: true }],
    queryFn: () => api.connections.list(),
    // No event says that another program has edited the files.
    refetchOnWindowFocus: 'always',
  })
  const connected = agents.filter((each) => each.connected)
  if (!hasModels && connected.length === 0) return null
  return (
    <section aria-label={t('connections.title')} className="flex flex-col gap-2 border-b py-1.5 pr-3 pl-5">
      <div className="flex min-h-8 flex-wrap items-center gap-x-4 [&_label]:gap-2 [&_label]:font-normal">
        <h2 className="text-muted">{t('connections.title')}</h2>
        {agents.map(({ agent, connected: checked }) => (
          <Switch
            key={agent}
            checked={checked}
            onChange={(on) => setIntent({ agent, action: on ? 'connect' : 'disconnect' })}
          >
            {AGENTS[agent].title}
          </Switch>
        ))}
      </div>
      <ErrorNotice error={error} />
      <div className="max-h-32 space-y-2 overflow-y-auto empty:hidden">
        {connected.map((view) => (
          <ConnectionNotice
            key={view.agent}
            view={view}
            onConnect={() => setIntent({ agent: view.agent, action: 'connect' })}
          />
        ))}
      </div>
      {connected.length > 0 && !enabled && <Notice tone="warn">{t('connections.gatewayOff')}</Notice>}
      <StartAtLogin isNeeded={connected.length > 0} />
      {intent && <ConnectionDialog {...intent} onClose={() => setIntent(undefined)} />}
    </section>
  )
}

function ConnectionNotice({ view, onConnect }: { view: ConnectionView; onConnect: () => void }): ReactNode {
  const { t } = useTranslation()
  const isElsewhere = useWorkspace() !== view.workspace
  if (!view.problem && !isElsewhere) return null
  const label = isElsewhere ? t('connections.connectHere') : view.problem !== 'no_default' && t('connections.again')
  return (
    <Notice
      title={AGENTS[view.agent].title}
      tone={view.problem ? 'warn' : 'info'}
      action={label && <Button onClick={onConnect}>{label}</Button>}
    >
      {view.problem ? t(`connections.problem.${view.problem}`) : t('connections.elsewhere', { name: view.workspace })}
    </Notice>
  )
}

function StartAtLogin({ isNeeded }: { isNeeded: boolean }): ReactNode {
  const { t } = useTranslation()
  const { data: isOn } = useQuery({ queryKey: LOGIN_KEY, queryFn: () => api.connections.startsAtLogin() })
  const turn = useMutation({
    mutationFn: (on: boolean) => api.connections.startAtLogin({ on }),
    onSuccess: (state) => queryClient.setQueryData(LOGIN_KEY, state),
  })
  if (isOn === undefined || (!isNeeded && !isOn)) return null
  const isRefused = turn.isSuccess && turn.variables && !isOn
  return (
    <>
      <div className="flex items-center gap-3">
        {isOn !== null && (
          <Switch checked={isOn} onChange={turn.mutate}>
            {t('connections.login.switch')}
          </Switch>
        )}
        <p className="pb-0.5 text-xs text-muted">
          {t(isRefused ? 'connections.login.refused' : 'connections.login.why')}
        </p>
      </div>
      <ErrorNotice error={turn.error} />
    </>
  )
}
