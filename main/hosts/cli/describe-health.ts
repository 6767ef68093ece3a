import { wordEntry } from '#shared/audit-wording.ts'
import { HealthWording } from '#shared/health-wording.ts'
import type { Alert, AuditEntry, HealthReport, ModelHealth, ProviderHealth, Rollout } from '#shared/health.ts'
import { localMinute } from '#shared/local-time.ts'
import { type Currency, DOLLARS } from '#shared/money.ts'
import { table } from './table.ts'
import { plainLine } from './terminal-text.ts'

/** Commands take a protocol by its id, so that is how it is shown. */
const byId = (api_protocol: string): string => api_protocol

export function describeHealth(models: ModelHealth[], providers: ProviderHealth[]): string {
  if (models.length + providers.length === 0) return 'No models.'
  const word = new HealthWording('en', DOLLARS, byId)
  const tableOf = (title: string, judged: (ModelHealth | ProviderHealth)[]): string =>
    table([
      [title, 'HEALTH', 'WHY'],
      ...judged.map((each) => {
        const { message, remedy } = word.condition(each)
        return [each.name, each.state, `${message} ${remedy}`]
      }),
    ])
  return `${tableOf('MODEL', models)}\n\n${tableOf('PROVIDER', providers)}`
}

function commandFor({ kind }: Alert): string {
  if (kind === 'budget') return '`modelbay token edit` changes a budget.'
  if (kind === 'suite_regressed') return '`modelbay suite show` lists the failures.'
  if (kind === 'suite_refused') return '`modelbay suite run` says why.'
  if (kind === 'paused') return '`modelbay resume` lifts a pause.'
  if (kind === 'model_changed' || kind === 'prompt_cut') return '`modelbay inspect` checks the endpoint in depth.'
  return kind === 'retest_failed' ? '`modelbay verify` tests it again.' : '`modelbay calls --failed` lists the calls.'
}

export function describeAlerts(
  { alerts, elsewhere }: Pick<HealthReport, 'alerts' | 'elsewhere'>,
  paused: Rollout[],
  currency: Currency,
): string {
  const word = new HealthWording('en', currency, byId)
  const paragraphs = alerts.map((alert) => {
    const { message, remedy } = word.alert(alert)
    return `${localMinute(alert.at)}  ${plainLine(message)}\n  ${plainLine(remedy)} ${commandFor(alert)}`
  })
  const pauses = paused.map(({ api_protocol, endpoint_host, resumable_at }) => [
    api_protocol,
    endpoint_host,
    resumable_at ? localMinute(resumable_at) : '',
  ])
  const others = elsewhere.map(({ workspace, alerts: count }) => `${plainLine(workspace)} (${count})`)
  return [
    ...(alerts.length > 0 ? paragraphs : ['No alerts.']),
    ...(pauses.length > 0 ? [table([['PAUSED', 'HOST', 'RESUMABLE FROM'], ...pauses])] : []),
    ...(others.length > 0 ? [`Alerts in other workspaces: ${others.join(', ')}.`] : []),
  ].join('\n\n')
}

export function describeAudit(entries: AuditEntry[]): string {
  if (entries.length === 0) return 'No entries.'
  return table([
    ['ID', 'TIME', 'SOURCE', 'WHAT', 'NAME', 'ACTION', 'CHANGES'],
    ...entries.map((entry) => {
      const { source, subject, name, action, changes } = wordEntry(entry, 'en', byId)
      const changed = changes.map(({ label, values }) => [label, values].filter(Boolean).join(': '))
      return [String(entry.id), localMinute(entry.at), source, subject, name, action, changed.join('; ')]
    }),
  ])
}
