import type { Command } from 'commander'
import type { Alert, AuditEntry, Breach, LocalServer, Rollout } from '#shared/health.ts'
import { DOLLARS, moneyFormat } from '#shared/money.ts'
import { parseProtocol, parseWhole } from '../arguments.ts'
import type { Run } from '../session.ts'
import { table } from '../table.ts'

const REMEDIES: Record<LocalServer | 'other', string> = {
  ollama: 'Raise OLLAMA_CONTEXT_LENGTH and restart Ollama.',
  lmstudio: 'In LM Studio, load the model with a larger Context Length, and set Context Overflow to Stop at Limit.',
  llamacpp: 'Start llama-server with a larger --ctx-size and with --no-context-shift.',
  other: "Raise the server's context length, ask the provider, or send less.",
}

function describeBreach({ rule, measured, threshold }: Breach): string {
  const isTime = rule === 'latency' || rule === 'first_token'
  const show = (value: number): string => (isTime ? `${Math.round(value)} ms` : `${Number((value * 100).toFixed(2))}%`)
  return `${rule} ${show(measured)} (limit ${show(threshold)})`
}

function describeAlert(alert: Alert): [kind: string, about: string, why: string] {
  if (alert.kind === 'retest_failed') return ['retest failed', alert.model_name, alert.error_code]
  if (alert.kind === 'model_changed') return ['model changed', alert.model_name, `${alert.from} → ${alert.to}`]
  if (alert.kind === 'prompt_cut')
    return ['prompt cut', alert.model_name, `counted ${alert.read_tokens} tokens of a much longer prompt`]
  if (alert.kind === 'budget') {
    const dollars = moneyFormat(DOLLARS)
    const { usd, per } = alert.budget
    return ['budget', alert.token, `spent ${dollars(alert.spent_usd)} of ${dollars(usd)} (${per})`]
  }
  return [alert.kind, `${alert.api_protocol} ${alert.endpoint_host}`, alert.breaches.map(describeBreach).join(', ')]
}

function adviceOn(alert: Alert): string[] {
  if (alert.kind !== 'model_changed' && alert.kind !== 'prompt_cut') return []
  const remedy = alert.kind === 'prompt_cut' ? `${REMEDIES[alert.server ?? 'other']} ` : ''
  return [`${alert.model_name}: ${remedy}\`modelbay inspect\` measures what it really gives.`]
}

function describeAlerts(alerts: Alert[], paused: Rollout[]): string {
  const rows = alerts.map((alert) => [alert.at, ...describeAlert(alert)])
  const pauses = paused.map((rollout) => [rollout.api_protocol, rollout.endpoint_host, rollout.resumable_at ?? ''])
  return [
    rows.length > 0 ? table([['TIME', 'ALERT', 'ABOUT', 'WHY'], ...rows]) : 'No alerts.',
    ...new Set(alerts.flatMap(adviceOn)),
    ...(pauses.length > 0 ? [table([['PAUSED', 'HOST', 'RESUMABLE FROM'], ...pauses])] : []),
  ].join('\n\n')
}

function describeAudit(entries: AuditEntry[]): string {
  if (entries.length === 0) return 'No entries.'
  return table([
    ['ID', 'TIME', 'WHAT', 'NAME', 'ACTION', 'CHANGES'],
    ...entries.map(({ id, at, subject, name, action, changes }) => [
      String(id),
      at,
      subject,
      name,
      action.replace('_', ' '),
      changes
        .map(({ field, from, to }) => (to === undefined ? field : `${field}: ${from ?? 'none'} → ${to ?? 'none'}`))
        .join('; '),
    ]),
  ])
}

export function healthCommands(program: Command, run: Run): void {
  program
    .command('alerts')
    .description('list alerts, and the protocols that are paused')
    .option('--dismiss', 'dismiss the alerts that are listed', false)
    .action(({ dismiss }: { dismiss: boolean }) =>
      run(async ({ app: { health }, workspace, output }) => {
        const alerts = await health.alerts(workspace)
        const paused = (await health.guard.rollouts(workspace)).filter(({ paused_at }) => paused_at)
        if (dismiss)
          await health.dismiss(
            workspace,
            alerts.map(({ id }) => id),
          )
        output.result({ alerts, paused }, () => describeAlerts(alerts, paused))
      }),
    )

  program
    .command('resume')
    .argument('<protocol>', 'as `alerts` shows it', parseProtocol)
    .argument('<host>')
    .description('lift a pause, after 60 minutes without a breach')
    .action((api_protocol: string, host: string) =>
      run(async ({ app, workspace, output }) => {
        const resumed = await app.health.guard.resume({
          tenant_id: workspace,
          api_protocol,
          endpoint_host: host.toLowerCase(),
        })
        output.result(resumed, () => `${resumed.api_protocol} at ${resumed.endpoint_host} is resumed.`)
      }),
    )

  program
    .command('schedule')
    .description('retest a model every so many hours, which costs tokens')
    .argument('<name>')
    .argument('<hours>', 'a whole number, or "off"', (text) => (text === 'off' ? text : parseWhole(text)))
    .action((name: string, choice: number | 'off') =>
      run(async ({ app, workspace, output }) => {
        const hours = choice === 'off' ? null : choice
        await app.health.retests.schedule(workspace, { name }, hours)
        output.result({ name, hours }, () =>
          hours === null
            ? `${name} has no scheduled retests.`
            : `${name} is retested every ${hours} h, while it is in service and the app or \`modelbay serve\` is running.`,
        )
      }),
    )

  program
    .command('audit')
    .description('list changes to models, routes, limits and pauses, newest first, 100 at a time')
    .option('--before <id>', 'list the entries before this one', parseWhole)
    .action(({ before }: { before?: number }) =>
      run(async ({ app, workspace, output }) => {
        const entries = await app.health.audit(workspace, before)
        output.result(entries, () => describeAudit(entries))
      }),
    )
}
