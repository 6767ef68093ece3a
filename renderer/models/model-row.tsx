import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useProtocolLabel } from '#renderer/core/queries.ts'
import { hrefOf } from '#renderer/core/route.ts'
import { useFormat } from '#renderer/i18n/use-format.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Menu } from '#renderer/ui/menu.tsx'
import { ProbeStatus } from '#renderer/verification/probe-list.tsx'
import { type Probe, probesOf } from '#renderer/verification/probes.ts'
import { isDemo } from '#shared/demo.ts'
import { ModelBadges, ServiceState, TrustState } from './model-status.tsx'
import { type ModelProps, useCommands } from './use-commands.ts'

export const ROW_HEIGHT = 56

const SECOND_LINE = 'mt-0.5 truncate text-xs text-muted tabular-nums'

export function ModelRow({ rowIndex, ...props }: ModelProps & { rowIndex: number }): ReactNode {
  const { t } = useTranslation()
  const { model, run } = props
  const { test, ...others } = useCommands(props)
  const protocol = useProtocolLabel()(model.api_protocol)
  const host = isDemo(model.base_url) ? t('models.builtIn') : URL.parse(model.base_url)?.host
  return (
    <tr aria-rowindex={rowIndex} style={{ height: ROW_HEIGHT }} className="*:border-b *:pr-2 hover:bg-canvas/70">
      <th scope="row" className="relative pl-5 text-left font-normal">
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
        <div className={SECOND_LINE} title={host}>
          {host}
        </div>
      </td>
      <td title={t(`models.trust.${model.trust_status}`)}>
        <TrustState model={model} />
        <div className="mt-0.5 text-xs">
          <ServiceState model={model} />
        </div>
      </td>
      {probesOf(model, run).map((probe) => (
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

function ProbeCell({ probe: { state, outcome } }: { probe: Probe }): ReactNode {
  const format = useFormat()
  const facts = [
    outcome?.latency_ms != null && format.latency(outcome.latency_ms),
    outcome?.tested_at && format.day(outcome.tested_at),
  ]
  return (
    <td title={outcome?.tested_at && format.moment(outcome.tested_at)}>
      <ProbeStatus state={state} />
      {outcome && <div className={SECOND_LINE}>{facts.filter(Boolean).join(' · ')}</div>}
    </td>
  )
}
