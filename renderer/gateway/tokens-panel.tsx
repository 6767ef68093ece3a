import {
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleOff,
  ClockAlert,
  KeyRound,
  Pencil,
  Plus,
  Trash2,
} from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { callsHref } from '#renderer/activity/address.ts'
import { useFormat } from '#renderer/i18n/use-format.ts'
import { Button } from '#renderer/ui/button.tsx'
import { CopyButton } from '#renderer/ui/copy-button.tsx'
import { Status, type StatusLook } from '#renderer/ui/status.tsx'
import { isBudgetSpent, type TokenView } from '#shared/gateway.ts'
import { FAILURES_PERIOD_MS, type NewToken, useGateway, useIsFailing, useTokens } from './queries.ts'
import { RevokeTokenDialog, TokenDialog } from './token-dialogs.tsx'
import { TokenLimits } from './token-limits.tsx'

const LOOKS = {
  connected: { tone: 'good', icon: CircleCheck },
  waiting: { tone: 'idle', icon: CircleDashed },
  off: { tone: 'idle', icon: CircleOff },
  expired: { tone: 'bad', icon: ClockAlert },
  failing: { tone: 'bad', icon: CircleAlert },
  spent: { tone: 'bad', icon: CircleAlert },
} satisfies Record<string, StatusLook>

interface TokensPanelProps {
  /** The one just created, whose secret can still be shown. */
  fresh?: NewToken
  onFresh: (token: NewToken | undefined) => void
}

export function TokensPanel({ fresh, onFresh }: TokensPanelProps): ReactNode {
  const { t } = useTranslation()
  const tokens = useTokens().toSorted((a, b) => b.created_at.localeCompare(a.created_at))
  const [dialog, setDialog] = useState<{ token?: TokenView }>()
  const [revoking, setRevoking] = useState<string>()
  return (
    <section aria-label={t('gateway.tokens.title')} className="flex w-76 shrink-0 flex-col border-r">
      <div className="flex h-13 shrink-0 items-center justify-between pr-3 pl-5">
        <h2 className="font-semibold">{t('gateway.tokens.title')}</h2>
        <Button variant={tokens.length > 0 ? 'secondary' : 'primary'} icon={Plus} onClick={() => setDialog({})}>
          {t('gateway.tokens.new')}
        </Button>
      </div>
      {tokens.length === 0 ? (
        <div className="flex flex-col items-center gap-3 px-6 py-12 text-center text-balance text-muted">
          <KeyRound size={20} />
          <p>{t('gateway.tokens.empty')}</p>
        </div>
      ) : (
        <ul className="overflow-y-auto">
          {tokens.map((token) => (
            <TokenRow
              key={token.name}
              token={token}
              onEdit={() => setDialog({ token })}
              onRevoke={() => setRevoking(token.name)}
            >
              {token.name === fresh?.name && <Secret {...fresh} onHide={() => onFresh(undefined)} />}
            </TokenRow>
          ))}
        </ul>
      )}
      {dialog && <TokenDialog token={dialog.token} onCreated={onFresh} onClose={() => setDialog(undefined)} />}
      {revoking && <RevokeTokenDialog name={revoking} onClose={() => setRevoking(undefined)} />}
    </section>
  )
}

interface TokenRowProps {
  token: TokenView
  onEdit: () => void
  onRevoke: () => void
  children: ReactNode
}

function stateOf(token: TokenView, isRunning: boolean, isFailing: boolean | undefined): keyof typeof LOOKS {
  if (token.expired) return 'expired'
  if (isBudgetSpent(token)) return 'spent'
  if (isFailing) return 'failing'
  if (!isRunning) return 'off'
  return token.last_used_at && isFailing === false ? 'connected' : 'waiting'
}

function TokenRow({ token, onEdit, onRevoke, children }: TokenRowProps): ReactNode {
  const { t } = useTranslation()
  const { moment } = useFormat()
  const { name, fallback, maps, origins, last_used_at } = token
  const isFailing = useIsFailing(token)
  const state = stateOf(token, useGateway().url !== null, isFailing)
  return (
    <li className="border-t pt-1.5 pr-3 pb-3 pl-5">
      <div className="flex">
        <p className="min-w-0 flex-1 py-1.5 text-sm font-medium wrap-anywhere">{name}</p>
        <Button variant="ghost" icon={Pencil} aria-label={t('budgets.form.edit', { name })} onClick={onEdit} />
        <Button variant="ghost" icon={Trash2} aria-label={t('gateway.tokens.revoke', { name })} onClick={onRevoke} />
      </div>
      <div className="space-y-0.5 pr-2 text-xs wrap-anywhere">
        <div role="status">
          <Status {...LOOKS[state]}>{t(`gateway.tokens.${state}`)}</Status>
        </div>
        {isFailing && (
          <a
            href={callsHref({ token: name, outcome: 'failed', period_ms: FAILURES_PERIOD_MS })}
            className="block text-accent underline underline-offset-2"
          >
            {t('gateway.tokens.seeFailures')}
          </a>
        )}
        <TokenLimits token={token} />
        {last_used_at && (
          <p className="text-muted tabular-nums">{t('gateway.tokens.lastUsed', { when: moment(last_used_at) })}</p>
        )}
        {maps.length > 0 && (
          <p className="line-clamp-4 whitespace-pre-line text-muted">
            {maps.map(({ pattern, target }) => `${pattern} → ${target}`).join('\n')}
          </p>
        )}
        {fallback && <p className="text-muted">{t('gateway.tokens.fallsBack', { name: fallback })}</p>}
        {origins.length > 0 && (
          <p className="text-muted">{t('gateway.tokens.origins', { origins: origins.join(', ') })}</p>
        )}
      </div>
      {children}
    </li>
  )
}

function Secret({ name, token, onHide }: NewToken & { onHide: () => void }): ReactNode {
  const { t } = useTranslation()
  return (
    <div
      role="group"
      aria-label={t('gateway.fresh.label', { name })}
      className="mt-2 space-y-2 rounded-lg border border-accent/30 bg-accent/6 p-2.5 text-xs"
    >
      <div className="flex items-center gap-1">
        <code className="min-w-0 flex-1 break-all select-all">{token}</code>
        <CopyButton label={t('gateway.fresh.copy')} text={token} />
      </div>
      <p role="status" className="text-muted">
        {t('gateway.fresh.text')}
      </p>
      <Button onClick={onHide}>{t('gateway.fresh.hide')}</Button>
    </div>
  )
}
