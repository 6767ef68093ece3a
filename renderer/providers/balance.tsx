import { useMutation } from '@tanstack/react-query'
import { Wallet } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { useFormat } from '#renderer/i18n/use-format.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { type Balance, formatBalance } from '#shared/balances.ts'
import type { ProviderView } from '#shared/providers.ts'
import { masked } from './key-status.tsx'
import { Section } from './section.tsx'

/** What is left on a provider's account, on request. Key it by the provider's revision, so that a new key clears it. */
export function BalanceSection({ provider: { id, key_count, has_balance } }: { provider: ProviderView }): ReactNode {
  const { t } = useTranslation()
  const { moment } = useFormat()
  const workspace = useWorkspace()
  const read = useMutation({ mutationFn: () => api.balances.read({ workspace, id }) })
  if (!has_balance) return null

  const check = (
    <Button icon={Wallet} disabledReason={read.isPending && t('common.working')} onClick={() => read.mutate()}>
      {t('money.balance.check')}
    </Button>
  )
  const asOf = read.data && t('money.balance.asOf', { time: moment(new Date(read.submittedAt).toISOString()) })
  return (
    <Section title={t('money.balance.title')} summary={asOf} actions={check}>
      <ErrorNotice error={read.error} />
      <div role="status" className="space-y-2 empty:hidden">
        {read.data?.map(({ position, hint, balances, error }) => (
          <div key={position} className="flex items-baseline gap-3">
            {key_count > 1 && <code className="w-20 shrink-0">{masked(hint)}</code>}
            <div className="min-w-0 flex-1">
              <ErrorNotice error={error} />
              {balances.map((balance, index) => (
                <BalanceLine key={index} {...balance} />
              ))}
            </div>
          </div>
        ))}
      </div>
    </Section>
  )
}

function BalanceLine({ of, remaining, currency }: Balance): ReactNode {
  const { t, i18n } = useTranslation()
  if (remaining === null) return <p className="text-muted">{t('money.balance.unlimited')}</p>
  return (
    <p>
      <span className="text-[16px] font-semibold tabular-nums">
        {formatBalance(remaining, currency, i18n.language)}
      </span>{' '}
      <span className="text-muted">{t(currency ? `money.balance.${of}` : 'money.balance.relay')}</span>
    </p>
  )
}
