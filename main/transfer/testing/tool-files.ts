import { writeFileSync } from 'node:fs'
import { DatabaseSync } from 'node:sqlite'
import type { ToolFormat } from '#shared/transfer.ts'

interface CcSwitchRow {
  name: string
  settings: unknown
  agent?: string
  meta?: object
  provider_type?: string
  is_current?: boolean
  is_queued?: boolean
}

export function writeCcSwitch(path: string, rows: CcSwitchRow[]): void {
  using db = new DatabaseSync(path)
  db.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; CREATE TABLE providers
    (id, app_type, name, settings_config, meta, provider_type, sort_index, is_current, in_failover_queue)`)
  const insert = db.prepare('INSERT INTO providers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)')
  for (const [index, { name, agent = 'claude', settings, meta = {}, ...row }] of rows.entries()) {
    const [config, flags] = [JSON.stringify(settings), [row.is_current ? 1 : 0, row.is_queued ? 1 : 0]]
    insert.run(name, agent, name, config, JSON.stringify(meta), row.provider_type ?? null, index, ...flags)
  }
}

export function writeRouterDatabase(path: string, config: object): void {
  using db = new DatabaseSync(path)
  db.exec('CREATE TABLE app_config (key, value_json)')
  db.prepare("INSERT INTO app_config VALUES ('default', ?)").run(JSON.stringify(config))
}

const claudeSettings = (url: string, key: string, model: string): object => ({
  env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: key, ANTHROPIC_MODEL: model },
})

type Writer = (path: string, url: string, key: string, model: string) => void

/** Each tool's smallest file with one endpoint and one model. */
export const TOOL_FILES = {
  'claude-code': (path, ...endpoint) => writeFileSync(path, JSON.stringify(claudeSettings(...endpoint))),
  codex: (path, url, key, model) =>
    writeFileSync(
      path,
      `model = "${model}"\nmodel_provider = "relay"\n[model_providers.relay]\nbase_url = "${url}"\nexperimental_bearer_token = "${key}"\n`,
    ),
  opencode: (path, baseURL, apiKey, model) =>
    writeFileSync(
      path,
      JSON.stringify({ model: `relay/${model}`, provider: { relay: { options: { baseURL, apiKey } } } }),
    ),
  'claude-code-router': (path, api_base_url, api_key, model) =>
    writeFileSync(
      path,
      JSON.stringify({ Providers: [{ name: 'relay', api_base_url, api_key }], Router: { default: `relay,${model}` } }),
    ),
  'cc-switch': (path, ...endpoint) =>
    writeCcSwitch(path, [{ name: 'relay', settings: claudeSettings(...endpoint), is_current: true }]),
} satisfies Record<ToolFormat, Writer>
