import { ArrowRight, KeyRound, Laptop, SquareTerminal } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { cx } from '#renderer/ui/cx.ts'
import { Badge } from '#renderer/ui/status.tsx'
import type { FoundAccount } from '#shared/finder.ts'

const ICONS = { file: SquareTerminal, variable: KeyRound, server: Laptop }
const MOST_MODELS_SHOWN = 3

interface AccountRowProps {
  account: FoundAccount
  ticked: boolean
  onTick: (ticked: boolean) => void
}

/** The host is never shortened, since it is what the user agrees to. */
export function AccountRow({ account, ticked, onTick }: AccountRowProps): ReactNode {
  const { t } = useTranslation()
  const { name, sources, host, key_status, key_hints, variables, models, state } = account
  const Icon = ICONS[sources[0]?.kind ?? 'file']
  const titles = sources.map(({ title }) => title)
  const borrowed = variables.filter((variable) => !titles.includes(variable))
  const hints = key_hints.filter(Boolean).map((hint) => `…${hint}`)
  const isHere = state === 'here'
  return (
    <li>
      <label className={cx('flex items-center gap-3 px-4 py-3', !isHere && 'hover:bg-hover')}>
        <input
          type="checkbox"
          checked={ticked}
          disabled={isHere}
          onChange={(event) => onTick(event.target.checked)}
          className="size-3.5 shrink-0 disabled:opacity-30"
        />
        <span
          className={cx(
            'grid size-9 shrink-0 place-items-center rounded-lg',
            ticked ? 'bg-accent/10 text-accent' : 'bg-canvas text-muted',
          )}
        >
          <Icon size={18} />
        </span>
        <span className="min-w-0 flex-1 space-y-0.5">
          <span className="flex flex-wrap items-center gap-x-2">
            <span title={sources.flatMap(({ path }) => path ?? []).join('\n')} className="font-medium wrap-anywhere">
              {titles.join(' · ')}
            </span>
            {sources[0]?.kind === 'file' && name !== host && <span className="truncate text-muted">{name}</span>}
            {state !== 'new' && <Badge>{t(`finder.state.${state}`)}</Badge>}
          </span>
          <span className="flex gap-1.5 text-xs text-muted">
            <span title={models.join('\n')} className="truncate">
              {models.slice(0, MOST_MODELS_SHOWN).join(', ') || t('finder.fromList')}
            </span>
            {models.length > MOST_MODELS_SHOWN && (
              <span className="shrink-0">{t('jobs.more', { n: models.length - MOST_MODELS_SHOWN })}</span>
            )}
          </span>
        </span>
        <span className="max-w-1/2 space-y-0.5 text-right text-xs wrap-anywhere">
          <span className="flex items-center justify-end gap-1.5 font-mono leading-5 font-medium">
            <ArrowRight size={12} role="img" aria-label={t('finder.goesTo')} className="shrink-0 text-muted" />
            {host}
          </span>
          <span className={cx('block', key_status === 'missing' ? 'text-warn' : 'text-muted')}>
            {t(`finder.key.${key_status}`)} {hints.join(', ')}{' '}
            {borrowed.length > 0 && t('finder.from', { names: borrowed.join(', ') })}
          </span>
        </span>
      </label>
    </li>
  )
}
