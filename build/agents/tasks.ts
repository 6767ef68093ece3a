// The part of check.ts that runs inside the network namespace.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { networkInterfaces } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { promisify } from 'node:util'
import {
  type ProtocolId,
  type Scripted,
  startContractServer,
  type ToolCall,
} from '#e2e/support/contract-server/index.ts'
import { makeScratch, modelAt, openTestApp } from '#e2e/support/index.ts'
import manifest from '#package' with { type: 'json' }
import { AGENT_IDS, type AgentId, AGENTS } from '#shared/agents.ts'

const MODELBAY = join(import.meta.dirname, '../..', manifest.bin.modelbay)
const PROMPT = 'What does note.txt say?'
const TASK_LIMIT_MS = 120_000

interface Task {
  args: string[]
  read(file: string): Omit<ToolCall, 'id'>
  /** A settings file in the home folder that would send the agent elsewhere. */
  astray(origin: string): [path: string, text: string]
  protocols: ProtocolId[]
}

const TASKS: Record<AgentId, Task> = {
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
}

/** The model asks for a file, and answers only once the file's contents have come back. */
async function perform(installed: string, id: AgentId, protocol: ProtocolId, astray: boolean): Promise<void> {
  await using server = await startContractServer()
  await using elsewhere = await startContractServer()
  await using bay = await openTestApp()
  await using scratch = await makeScratch()
  await bay.addInService(modelAt(server, protocol, { name: 'scripted' }))

  const task = TASKS[id]
  const [home, project] = [join(scratch.home, 'home'), join(scratch.home, 'project')]
  const [note, contents, answer] = [join(project, 'note.txt'), randomUUID(), randomUUID()]
  await mkdir(home)
  await put(note, contents)
  const [settingsPath, settings] = task.astray(elsewhere.origin)
  if (astray) await put(join(home, settingsPath), settings)

  const call = { id: 'call_1', ...task.read(note) }
  server.clear()
  server.respond(({ body }): Scripted | undefined => {
    if (JSON.stringify(body).includes(contents)) return { answer: { text: answer } }
    const asked = server.requests.filter((request) => request.body.tools).length
    return body.tools && asked === 1 ? { answer: { text: 'Reading it.', tool_calls: [call] } } : undefined
  })

  const PATH = [join(installed, 'node_modules/.bin'), dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter)
  const args = [MODELBAY, 'run', id, '--context-window', '200000', '--', ...task.args]
  const env = { PATH, HOME: home, ...bay.env }
  const running = promisify(execFile)(process.execPath, args, { cwd: project, env, timeout: TASK_LIMIT_MS })
  running.child.stdin?.end()
  const { stdout, stderr } = await running.finally(() => {
    const refusals = server.requests.flatMap(({ refusal }) => refusal?.message ?? [])
    assert.equal(refusals.length, 0, `The endpoint refused: ${refusals.join('; ')}`)
  })
  assert.ok(stdout.includes(answer), `The agent did not give the answer:\n${stdout}${stderr}`)
  assert.equal(elsewhere.requests.length, 0, 'The agent followed its own settings')
  if (astray) assert.equal(await readFile(join(home, settingsPath), 'utf8'), settings, 'Its settings have changed')
}

async function put(path: string, text: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true })
  await writeFile(path, text)
}

assert.deepEqual(Object.keys(networkInterfaces()), ['lo'], 'Agents run only where loopback is the whole network.')
const [installed = '', ...named] = process.argv.slice(2)
const chosen = AGENT_IDS.filter((id) => named.length === 0 || named.includes(id))
assert.ok(chosen.length >= new Set(named).size, `The agents are ${AGENT_IDS.join(', ')}.`)

for (const id of chosen) {
  const { title, npm_package } = AGENTS[id]
  const packageFile = join(installed, 'node_modules', npm_package, 'package.json')
  const { version } = JSON.parse(await readFile(packageFile, 'utf8')) as { version: string }
  for (const [position, protocol] of TASKS[id].protocols.entries()) {
    const astray = position === 1
    const label = `${title} ${version} on ${protocol}, ${astray ? 'with settings that point elsewhere' : 'empty home'}`
    try {
      await perform(installed, id, protocol, astray)
      console.log(`passed  ${label}`)
    } catch (error) {
      const { message, stdout = '' } = error as Error & { stdout?: string }
      console.log(`FAILED  ${label}\n${message}\n${stdout}`)
      process.exitCode = 1
    }
  }
}
