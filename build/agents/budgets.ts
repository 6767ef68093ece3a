// Each coding agent stops when its budget is spent, and is told its model's window without a flag.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { AGENT_IDS, type AgentId } from '#shared/agents.ts'
import { DEFAULT_WORKSPACE } from '#shared/models.ts'
import { assertSaid, MODELBAY, put, type Rig, type Scenario, scenario } from './rig.ts'
import { TASKS } from './tool-tasks.ts'

const MODEL = 'openai_chat_completions'
const WINDOW = 150_000
/** More than Claude Code asks for by itself. */
const MAX_OUTPUT = 40_000
const USAGE = { input: 10, output: 1000, cache_read: 0, reasoning: 0 }

/** Each reply costs $3. */
async function setFacts({ bay }: Rig): Promise<void> {
  const user_facts = { price: { input: 0, output: 3000 }, context_window: WINDOW, max_output: MAX_OUTPUT }
  await bay.app.models.edit(DEFAULT_WORKSPACE, { name: MODEL }, { user_facts })
}

/** The model would read the same file for ever. */
async function overspend(rig: Rig, id: AgentId): Promise<void> {
  await setFacts(rig)
  const note = join(rig.project, 'note.txt')
  await put(note, 'Read me again.')
  rig.server.respond(({ body }) => ({
    answer: {
      usage: USAGE,
      text: 'Reading.',
      tool_calls: body.tools ? [{ id: `call_${randomUUID()}`, ...TASKS[id].read(note) }] : [],
    },
  }))
  // The refusals reach neither the endpoint nor the call log, so they are counted as they are sent.
  const counter = join(rig.home, 'count-refusals.mjs')
  await put(
    counter,
    `import { subscribe } from 'node:diagnostics_channel'
    subscribe('http.server.response.finish', ({ request }) => request.method === 'POST' && console.error('Answered', request.url))`,
  )
  const printed = await rig
    .node(['--import', counter, MODELBAY, 'run', id, '--budget', '5', '--', ...TASKS[id].args])
    .then(
      (said) => assert.fail(`The agent did not fail:\n${said}`),
      ({ stdout, stderr }: { stdout: string; stderr: string }) => stdout + stderr,
    )
  assertSaid(printed, 'The Modelbay budget is spent. This run has spent $6.00 of its $5.00.')
  assertSaid(printed, 'this run cost $6.00 of its $5.00 budget, in 2 requests. The budget is spent.')
  assert.equal(
    printed.match(/^Answered (?!.*count_?tokens)/gim)?.length,
    3,
    `It asked again after the refusal:\n${printed}`,
  )
}

async function claudeWindow(rig: Rig): Promise<void> {
  await setFacts(rig)
  const printed = await rig.node([MODELBAY, 'run', 'claude', '--', '-p', 'Hello', '--output-format', 'json'])
  assertSaid(printed, `"contextWindow":${WINDOW}`)
  assertSaid(rig.server.requests.at(-1)?.text ?? '', `_tokens":${MAX_OUTPUT}`)
}

/** Codex notes in its session's file how much of the window it will use, which is 95%. */
async function codexWindow(rig: Rig): Promise<void> {
  await setFacts(rig)
  await rig.node([MODELBAY, 'run', 'codex', '--', 'exec', '--skip-git-repo-check', 'Hello'])
  const sessions = join(rig.home, '.codex/sessions')
  const session = (await readdir(sessions, { recursive: true })).find((name) => name.endsWith('.jsonl')) ?? ''
  assertSaid(await readFile(join(sessions, session), 'utf8'), `"model_context_window":${WINDOW * 0.95}`)
}

export const BUDGETS: Scenario[] = [
  ...AGENT_IDS.map((id) => scenario(id, 'stops at its budget, without retrying', [MODEL], (rig) => overspend(rig, id))),
  scenario('claude', "knows its model's window", [MODEL], claudeWindow),
  scenario('codex', "knows its model's window", [MODEL], codexWindow),
]
