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
  // A new token's secret is kept only in this state, so it is gone once the page is left or the token is revoked.
  const [created, setCreated] = useState<NewToken>()
  const listed = useTokens().some(({ name, created_at }) => name === created?.name && created_at === created.created_at)
  const fresh = listed ? created : undefined
  return (
    <Page title={t('gateway.title')} summary={t('gateway.summary')}>
      {/* In a short window the whole page scrolls, or the two panels would get only a few lines each. */}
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
