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
import { AGENT_IDS, type AgentId, AGENTS } from '#shared/agents.ts'
import { assertSaid, put, type Rig, type Scenario } from './rig.ts'

const PROMPT = 'What does note.txt say?'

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
      JSON.stringify({ env: { ANTHROPIC_BASE_URL: origin, ANTHROPIC_AUTH_TOKEN: 'own', ANTHROPIC_API_KEY: 'own' } }),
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

/** The model asks for a file, and answers only once the file's contents have come back. */
async function readNote(rig: Rig, id: AgentId, protocol: ProtocolId, astray: boolean): Promise<void> {
  await using elsewhere = await startContractServer()
  const { server, home, project } = rig
  const task = TASKS[id]
  const [note, contents, answer] = [join(project, 'note.txt'), randomUUID(), randomUUID()]
  await put(note, contents)
  const [settingsPath, settings] = task.astray(elsewhere.origin)
  if (astray) await put(join(home, settingsPath), settings)

  const call = { id: 'call_1', ...task.read(note) }
  server.respond(({ body }): Scripted | undefined => {
    if (JSON.stringify(body).includes(contents)) return { answer: { text: answer } }
    const asked = server.requests.filter((request) => request.body.tools).length
    return body.tools && asked === 1 ? { answer: { text: 'Reading it.', tool_calls: [call] } } : undefined
  })

  assertSaid(await rig.run(id, protocol, task.args), answer)
  assert.equal(elsewhere.requests.length, 0, 'The agent followed its own settings')
  if (astray) assert.equal(await readFile(join(home, settingsPath), 'utf8'), settings, 'Its settings have changed')
}

export const TOOL_TASKS: Scenario[] = AGENT_IDS.flatMap((program) =>
  TASKS[program].protocols.map((protocol, position) => ({
    program,
    npm_package: AGENTS[program].npm_package,
    label: `calls a tool on ${protocol}, ${position === 1 ? 'with settings that point elsewhere' : 'in an empty home'}`,
    protocols: [protocol],
    perform: (rig: Rig) => readNote(rig, program, protocol, position === 1),
  })),
)
