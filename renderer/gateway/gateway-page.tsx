import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { Page } from '#renderer/ui/page.tsx'
import { AgentSwitches } from './agent-switches.tsx'
import { ConnectPanel } from './connect-panel.tsx'
import { type NewToken, useTokens } from './queries.ts'
import { RolePickers } from './role-pickers.tsx'
import { StateBar } from './state-bar.tsx'
import { TokensPanel } from './tokens-panel.tsx'

export default function GatewayPage(): ReactNode {
  const { t } = useTranslation()
  // The token itself lives only here, so it goes with the page, and with its row if it is revoked.
  const [created, setCreated] = useState<NewToken>()
  const listed = useTokens().some(({ name, created_at }) => name === created?.name && created_at === created.created_at)
  const fresh = listed ? created : undefined
  return (
    <Page title={t('gateway.title')} summary={t('gateway.summary')}>
      {/* A low window scrolls the whole page, since it would leave the two panels a few lines each. */}
      <div className="relative flex min-h-0 flex-1 flex-col overflow-y-auto">
        <StateBar />
        <RolePickers />
        <AgentSwitches />
        <div className="flex flex-1 [@media(height>=50rem)]:min-h-0">
          <TokensPanel fresh={fresh} onFresh={setCreated} />
          <ConnectPanel fresh={fresh} />
        </div>
      </div>
    </Page>
  )
}
