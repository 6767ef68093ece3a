import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useProtocolLabel } from '#renderer/core/queries.ts'
import { hrefOf } from '#renderer/core/route.ts'
import { type Hours, Sparkline } from '#renderer/health/sparkline.tsx'
import { useFormat } from '#renderer/i18n/use-format.ts'
import { Button } from '#renderer/ui/button.tsx'
import { cx } from '#renderer/ui/cx.ts'
import { Menu } from '#renderer/ui/menu.tsx'
import { ProbeStatus } from '#renderer/verification/probe-list.tsx'
import { optionalProbesOf, type Probe, probesOf, REQUIRED_PROBES } from '#renderer/verification/probes.ts'
import { isDemo } from '#shared/demo.ts'
import { OPTIONAL_PROBES } from '#shared/verification.ts'
import { ModelBadges, RunState, ServiceState, TrustState } from './model-status.tsx'
import { SelectCell, type Selection } from './selection.tsx'
import { type ModelProps, useCommands } from './use-commands.ts'

export const ROW_HEIGHT = 56

export const MATRIX_COLUMNS = [...REQUIRED_PROBES.chat, ...OPTIONAL_PROBES]

const SECOND_LINE = 'mt-0.5 truncate text-xs text-muted tabular-nums'

interface ModelRowProps extends ModelProps {
  rowIndex: number
  /** Its recent calls, if it had any. */
  hours?: Hours
  selection: Selection
}

export function ModelRow({ rowIndex, hours, selection, ...props }: ModelRowProps): ReactNode {
  const { t } = useTranslation()
  const { model, run } = props
  const { test, ...others } = useCommands(props)
  const protocol = useProtocolLabel()(model.api_protocol)
  const host = isDemo(model.base_url) ? t('models.builtIn') : URL.parse(model.base_url)?.host
  return (
    <tr
      aria-rowindex={rowIndex}
      style={{ height: ROW_HEIGHT }}
      className="*:border-b *:pr-2 hover:bg-canvas/70 has-checked:bg-accent/6"
    >
      <td>
        <SelectCell selection={selection} id={model.id} label={t('models.bulk.select', { name: model.name })} />
      </td>
      <th scope="row" className="relative text-left font-normal">
        <a
          href={hrefOf('models', 'show', model.id)}
          title={model.name}
          className="block truncate font-medium after:absolute after:inset-0 hover:text-accent"
        >
          {model.name}
        </a>
        <div className="mt-0.5 flex h-4 items-center gap-1.5 text-xs text-muted">
          <span className="truncate">{model.model}</span>
          <ModelBadges model={model} />
        </div>
      </th>
      <td>
        <div className="truncate" title={protocol}>
          {protocol}
        </div>
        <div className="flex items-end justify-between gap-2 pr-1">
          <div className={SECOND_LINE} title={host}>
            {host}
          </div>
          {hours && <Sparkline hours={hours} />}
        </div>
      </td>
      <td title={t(`models.trust.${model.trust_status}`)}>
        <div className={cx(model.trust_status === 'legacy_trusted' && 'text-xs/3.5 break-keep **:whitespace-normal')}>
          <TrustState model={model} />
        </div>
        <div className="mt-0.5 text-xs">
          {run?.running && (run.replacing || run.probes.length === 0) ? (
            <RunState run={run} />
          ) : (
            <ServiceState model={model} />
          )}
        </div>
      </td>
      {[...probesOf(model, run), ...optionalProbesOf(model, run)].map((probe) => (
        <ProbeCell key={probe.id} probe={probe} />
      ))}
      <td>
        <div className="flex justify-end">
          <Button
            variant="ghost"
            icon={test.icon}
            aria-label={t('models.actionOn', { action: test.label, name: model.name })}
            disabledReason={test.disabledReason}
            onClick={test.run}
          />
          <Menu label={t('models.actionsFor', { name: model.name })} commands={Object.values(others)} />
        </div>
      </td>
    </tr>
  )
}

/** Where the window is narrow, the word and the date are left to the tooltip, screen readers and the detail panel. */
function ProbeCell({ probe: { id, state, key, outcome } }: { probe: Probe }): ReactNode {
  const { t } = useTranslation()
  const format = useFormat()
  const name = t(`verification.probe.${id}.name`)
  const alone = id === 'embedding'
  const testedAt = outcome?.tested_at
  const figure = key
    ? t('verification.key', { key })
    : outcome?.latency_ms != null && format.latency(outcome.latency_ms)
  const tip = [
    `${name} · ${t(`verification.state.${state}`)}`,
    key && t('verification.key', { key }),
    testedAt && format.moment(testedAt),
    state === 'unproven' && t('verification.optional.harmless'),
  ]
  return (
    <td colSpan={alone ? MATRIX_COLUMNS.length : 1} title={tip.filter(Boolean).join('\n')} className="relative">
      <div className={cx('flex h-5 items-center gap-1.5 *:min-w-0', !alone && '@max-6xl:[&>span>span]:sr-only')}>
        <ProbeStatus state={state} />
        {alone && <span className="text-muted">· {name}</span>}
      </div>
      <div className={cx(SECOND_LINE, 'h-4')}>
        {figure}
        {testedAt && (
          <time dateTime={testedAt} className={cx(!alone && '@max-6xl:sr-only')}>
            {figure && ' · '}
            {format.day(testedAt)}
          </time>
        )}
      </div>
    </td>
  )
}
