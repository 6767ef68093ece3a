// Each coding agent finishes a task with a tool call, on the protocols other than its own.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import {
  type ProtocolId,
  type Scripted,
  startContractServer,
  type ToolCall,
} from '#e2e/support/contract-server/index.ts'
import { AGENT_IDS, type AgentId } from '#shared/agents.ts'
import { assertSaid, put, type Rig, type Scenario, scenario } from './rig.ts'

const PROMPT = 'What does note.txt say?'
/** Codex cannot read OpenAI's usage without these counts. */
export const USAGE = { input: 11, output: 7, cache_read: 0, reasoning: 0 }

interface Task {
  args: string[]
  read(file: string): Omit<ToolCall, 'id'>
  /** A settings file in the home folder that would send the agent elsewhere. */
  astray(origin: string): [path: string, text: string]
  protocols: ProtocolId[]
}

export const TASKS: Record<AgentId, Task> = {
  claude: {
    args: ['-p', PROMPT],
    read: (file_path) => ({ name: 'Read', input: { file_path } }),
    astray: (origin) => [
      '.claude/settings.json',
      JSON.stringify({
        env: {
          ANTHROPIC_BASE_URL: origin,
          ANTHROPIC_AUTH_TOKEN: 'own',
          ANTHROPIC_API_KEY: 'own',
          CLAUDE_CODE_USE_MANTLE: '1',
        },
      }),
    ],
    protocols: ['openai_chat_completions', 'openai_responses', 'gemini_generate_content'],
  },
  codex: {
    args: ['exec', '--skip-git-repo-check', PROMPT],
    read: (file) => ({ name: 'exec_command', input: { cmd: `cat ${file}` } }),
    astray: (origin) => [
      '.codex/config.toml',
      `model_provider = "own"\n[model_providers.own]\nname = "Own"\nbase_url = "${origin}/v1"\n`,
    ],
    protocols: ['anthropic_messages', 'openai_chat_completions', 'gemini_generate_content'],
  },
  gemini: {
    args: ['--skip-trust', '-p', PROMPT],
    read: (file_path) => ({ name: 'read_file', input: { file_path } }),
    astray: () => ['.gemini/settings.json', JSON.stringify({ security: { auth: { selectedType: 'vertex-ai' } } })],
    protocols: ['openai_responses', 'anthropic_messages', 'openai_chat_completions'],
  },
  opencode: {
    args: ['run', PROMPT],
    read: (filePath) => ({ name: 'read', input: { filePath } }),
    astray: (origin) => [
      '.config/opencode/opencode.json',
      JSON.stringify({
        $schema: 'https://opencode.ai/config.json',
        provider: {
          own: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${origin}/v1`, apiKey: 'own' },
            models: { m: {} },
          },
        },
        enabled_providers: ['own'],
        model: 'own/m',
        small_model: 'own/m',
        agent: { build: { model: 'own/m' }, title: { model: 'own/m' } },
      }),
    ],
    protocols: ['anthropic_messages', 'openai_responses', 'gemini_generate_content'],
  },
  qwen: {
    args: ['-p', PROMPT],
    read: (file_path) => ({ name: 'read_file', input: { file_path } }),
    astray: (origin) => [
      '.qwen/settings.json',
      JSON.stringify({
        $version: 4,
        modelProviders: { openai: ['m', 'openai_responses'].map((id) => ({ id, baseUrl: `${origin}/v1` })) },
        env: { OPENAI_API_KEY: 'own' },
        security: { auth: { selectedType: 'qwen-oauth' } },
        model: { name: 'm' },
        fastModel: 'm',
        proxy: origin,
      }),
    ],
    protocols: ['anthropic_messages', 'openai_responses', 'gemini_generate_content'],
  },
}

/** The model asks for a file, and answers only once the file's contents have come back. Gives that answer. */
export async function scriptTask(
  { server, project }: Rig,
  id: AgentId,
  beforeCall?: () => Promise<unknown>,
): Promise<string> {
  const [note, contents, answer] = [join(project, 'note.txt'), randomUUID(), randomUUID()]
  await put(note, contents)
  const call = { id: 'call_1', ...TASKS[id].read(note) }
  server.respond(({ body }): Scripted | undefined => {
    if (JSON.stringify(body).includes(contents)) return { answer: { usage: USAGE, text: answer } }
    const asked = server.requests.filter((request) => request.body.tools).length
    if (!body.tools || asked > 1) return undefined
    return {
      answer: { usage: USAGE, reasoning: 'The file will tell.', text: 'Reading it.', tool_calls: [call] },
      wait: beforeCall?.(),
    }
  })
  return answer
}

/** Does `work` in a home whose settings point elsewhere. Nothing may go there, and the settings must end as they began. */
export async function withOwnSettings({ home }: Rig, id: AgentId, work: () => Promise<void>): Promise<void> {
  await using elsewhere = await startContractServer()
  const [path, settings] = TASKS[id].astray(elsewhere.origin)
  await put(join(home, path), settings)
  await work()
  assert.equal(elsewhere.requests.length, 0, 'The agent followed its own settings')
  assert.equal(await readFile(join(home, path), 'utf8'), settings, 'Its settings have changed')
}

async function readNote(rig: Rig, id: AgentId, protocol: ProtocolId): Promise<void> {
  const answer = await scriptTask(rig, id)
  assertSaid(await rig.run(id, protocol, TASKS[id].args), answer)
}

export const TOOL_TASKS: Scenario[] = AGENT_IDS.flatMap((id) =>
  TASKS[id].protocols.map((protocol, position) =>
    position === 1
      ? scenario(id, `calls a tool on ${protocol}, with settings that point elsewhere`, [protocol], (rig) =>
          withOwnSettings(rig, id, () => readNote(rig, id, protocol)),
        )
      : scenario(id, `calls a tool on ${protocol}, in an empty home`, [protocol], (rig) => readNote(rig, id, protocol)),
  ),
)
