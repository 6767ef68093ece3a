import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { hrefOf } from '#renderer/core/route.ts'
import { type Hours, Sparkline } from '#renderer/health/sparkline.tsx'
import { CardMark } from '#renderer/inspection/card-links.tsx'
import type { PendingTask } from '#renderer/jobs/use-jobs.ts'
import { cx } from '#renderer/ui/cx.ts'
import { optionalProbesOf, probesOf } from '#renderer/verification/probes.ts'
import { isDemo } from '#shared/demo.ts'
import { FactCell } from './fact-cell.tsx'
import { ModelBadges, PendingState, pendingOf, ServiceState, TrustState } from './model-status.tsx'
import { ProbeCells } from './probe-cells.tsx'
import { RowActions } from './row-actions.tsx'
import { SelectCell, type Selection } from './selection.tsx'
import type { ModelProps } from './use-commands.ts'

export const ROW_HEIGHT = 56

/** Long names tend to differ in their endings, so one that does not fit loses its middle. */
const ENDING = /(?!\p{M}).{0,8}$/u

interface ModelRowProps extends ModelProps {
  rowIndex: number
  /** The name of its protocol. */
  protocol: string
  task?: PendingTask
  /** Its recent calls, if it had any. */
  hours?: Hours
  selection?: Selection
}

export function useHost(base_url: string): string | undefined {
  const { t } = useTranslation()
  return isDemo(base_url) ? t('models.builtIn') : URL.parse(base_url)?.host
}

export function ModelRow({ rowIndex, protocol, task, hours, selection, ...props }: ModelRowProps): ReactNode {
  const { t } = useTranslation()
  const { model, run } = props
  const endingAt = model.name.search(ENDING)
  const host = useHost(model.base_url)
  const pending = pendingOf(run, task)
  return (
    <tr
      aria-rowindex={rowIndex}
      style={{ height: ROW_HEIGHT }}
      className={cx('*:border-b *:pr-2', selection?.ids.has(model.id) ? 'bg-accent/6' : 'hover:bg-canvas/70')}
    >
      <td>
        {selection && (
          <SelectCell selection={selection} id={model.id} label={t('models.bulk.select', { name: model.name })} />
        )}
      </td>
      <th scope="row" className="relative text-left font-normal">
        <a
          href={hrefOf('models', 'show', model.id)}
          title={model.name}
          aria-label={model.name}
          className="flex font-medium whitespace-pre after:absolute after:inset-0 hover:text-accent"
        >
          <span className="overflow-hidden text-ellipsis">{model.name.slice(0, endingAt)}</span>
          {model.name.slice(endingAt)}
        </a>
        <div className="mt-0.5 flex h-4 items-center gap-1.5 text-xs text-muted">
          <span className="truncate">{model.model}</span>
          <ModelBadges model={model} />
          <CardMark model={model} />
        </div>
      </th>
      {/* A narrow window gives this column's room to the name. */}
      <td className="@max-4xl:invisible @max-4xl:p-0! @max-4xl:*:hidden">
        <div className="truncate" title={protocol}>
          {protocol}
        </div>
        <div className="flex items-end justify-between gap-2 pr-1">
          <div className="mt-0.5 truncate text-xs text-muted tabular-nums" title={host}>
            {host}
          </div>
          {hours && <Sparkline hours={hours} />}
        </div>
      </td>
      <FactCell facts={model.facts} />
      <td title={t(`models.trust.${model.trust_status}`)}>
        <div className={cx(model.trust_status === 'legacy_trusted' && 'text-xs/3.5 break-keep **:whitespace-normal')}>
          <TrustState model={model} />
        </div>
        <div className="mt-0.5 text-xs">
          {pending ? <PendingState pending={pending} /> : <ServiceState model={model} />}
        </div>
      </td>
      <ProbeCells probes={[...probesOf(model, run), ...optionalProbesOf(model, run)]} />
      <td>
        <RowActions {...props} />
      </td>
    </tr>
  )
}
