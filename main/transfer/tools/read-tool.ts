// Tells from its contents which tool a file belongs to, and reads it.
import type { Environment } from '#main/models/key-variable.ts'
import { readJsonText } from '#shared/json-text.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import type { Contents } from '../contents.ts'
import { readCcSwitch, rowsOfConfig } from './cc-switch.ts'
import { readClaudeCodeRouter } from './claude-code-router.ts'
import { readClaudeCode } from './claude-code.ts'
import { readCodexFile } from './codex.ts'
import { readOpenCodeFile } from './opencode.ts'
import { Surroundings } from './surroundings.ts'
import { toContents } from './to-contents.ts'
import { list, mapping, text } from './values.ts'

const CODEX_FIELD = /^(?:model(?:_\w+)?|profiles|openai_base_url|approval_policy|sandbox_mode|mcp_servers|projects)$/
const ROUTER_FIELD = /^(?:Providers|Router|OPENAI_MODEL)$/
const CLAUDE_FIELD = /^(?:env|apiKeyHelper|permissions|hooks|statusLine|enabledPlugins|alwaysThinkingEnabled)$/
const OPENCODE_FIELD = /^(?:provider|small_model|(?:en|dis)abled_providers)$/

const has = (document: JsonObject, field: RegExp): boolean => Object.keys(document).some((name) => field.test(name))

export function readToolToml(document: JsonObject, path: string, env: Environment): Contents | undefined {
  return has(document, CODEX_FIELD)
    ? toContents('codex', readCodexFile(document, new Surroundings(path, env)))
    : undefined
}

export function readToolJson(document: JsonObject, path: string, env: Environment): Contents | undefined {
  const around = new Surroundings(path, env)
  const [schema = '', model] = [text(document.$schema), text(document.model)]
  const rows = rowsOfConfig(document)
  if (rows.length > 0) return toContents('cc-switch', readCcSwitch(rows, around))
  if (has(document, ROUTER_FIELD) || list(document.providers).some((one) => mapping(one).api_base_url))
    return toContents('claude-code-router', readClaudeCodeRouter(document, around))
  const isClaudes = schema.includes('claude-code') || has(document, CLAUDE_FIELD)
  if (schema.includes('opencode') || (!isClaudes && (has(document, OPENCODE_FIELD) || model?.includes('/'))))
    return toContents('opencode', readOpenCodeFile(document, around))
  return isClaudes || model ? toContents('claude-code', readClaudeCode(document, around)) : undefined
}

export function readToolRows(
  format: 'cc-switch' | 'claude-code-router',
  rows: JsonObject[],
  path: string,
  env: Environment,
): Contents {
  const around = new Surroundings(path, env)
  if (format === 'cc-switch') return toContents(format, readCcSwitch(rows, around))
  const config = readJsonText(text(rows.find(({ key }) => key === 'default')?.value_json) ?? '{}', 'value_json')
  return toContents(format, readClaudeCodeRouter(isObject(config) ? config : {}, around))
}
