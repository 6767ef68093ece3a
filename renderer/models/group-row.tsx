import { ChevronRight, Server } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { hrefOf, providerRoute } from '#renderer/core/route.ts'
import { cx } from '#renderer/ui/cx.ts'
import { useHost } from './model-row.tsx'
import { MATRIX_COLUMNS } from './probe-cells.tsx'
import { SelectCell, type Selection } from './selection.tsx'
import type { Group } from './view.ts'

export const GROUP_HEIGHT = 36

/** The name, the endpoint, the facts, the status and the probes. */
const SPANNED_COLUMNS = 4 + MATRIX_COLUMNS.length

interface GroupRowProps {
  rowIndex: number
  group: Group
  collapsed: boolean
  onToggle: () => void
  selection: Selection
}

/** The heading over a provider's models. */
export function GroupRow({ rowIndex, group, collapsed, onToggle, selection }: GroupRowProps): ReactNode {
  const { t } = useTranslation()
  const { name, models, total } = group
  const host = useHost(models[0]?.base_url ?? '')
  const open = t('models.group.open', { name })
  const counts = [
    t(models.length < total ? 'models.group.someOf' : 'models.group.count', { shown: models.length, count: total }),
    t('models.group.serving', { n: models.filter(({ in_service }) => in_service).length }),
  ]
  return (
    <tr aria-rowindex={rowIndex} style={{ height: GROUP_HEIGHT }} className="bg-canvas *:border-b *:pr-2">
      <td>
        <SelectCell selection={selection} ids={models.map(({ id }) => id)} label={t('models.group.select', { name })} />
      </td>
      <td colSpan={SPANNED_COLUMNS}>
        <div className="flex items-center gap-3">
          <h2 className="-ml-1 min-w-0">
            <button
              type="button"
              title={name}
              aria-expanded={!collapsed}
              onClick={onToggle}
              className="flex h-7 max-w-full items-center gap-1 rounded pr-1 font-semibold hover:text-accent"
            >
              <ChevronRight size={14} className={cx('text-muted', !collapsed && 'rotate-90')} />
              <span className="truncate">{name}</span>
            </button>
          </h2>
          {host !== name && <span className="truncate text-xs text-muted tabular-nums">{host}</span>}
          <span className="shrink-0 text-xs text-muted tabular-nums">{counts.join(' · ')}</span>
        </div>
      </td>
      <td>
        <a
          href={hrefOf(...providerRoute(group.provider_id))}
          title={open}
          aria-label={open}
          className="ml-auto grid h-7 w-8 place-items-center rounded-md text-muted hover:bg-hover hover:text-ink"
        >
          <Server size={14} />
        </a>
      </td>
    </tr>
  )
}
