// Each coding agent works through `connect`, follows a change of the default, and sends helper calls to the fast model.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import type { ProtocolId, Scripted } from '#e2e/support/contract-server/index.ts'
import { modelAt } from '#e2e/support/index.ts'
import { AGENT_IDS, type AgentId, AGENTS } from '#shared/agents.ts'
import { DEFAULT_WORKSPACE } from '#shared/models.ts'
import { assertSaid, MODELBAY, put, type Rig, type Scenario, scenario } from './rig.ts'
import { scriptTask, TASKS, withOwnSettings } from './tool-tasks.ts'

/** Any port is free in the network namespace. */
const PORT = 17_787

async function whileConnected(rig: Rig, id: AgentId, work: () => Promise<void>): Promise<void> {
  await rig.node([MODELBAY, 'connect', id, '--yes', '--gateway-port', String(PORT)])
  rig.bay.app.followStore()
  await rig.bay.app.gateway.listenOn(PORT)
  await work()
  await rig.node([MODELBAY, 'disconnect', id, '--yes'])
}

async function readNoteConnected(rig: Rig, id: AgentId): Promise<void> {
  // Gemini CLI reads its variables only in a trusted folder.
  await put(join(rig.home, '.gemini/trustedFolders.json'), JSON.stringify({ [rig.project]: 'TRUST_FOLDER' }))
  const answer = await scriptTask(rig, id)
  await withOwnSettings(rig, id, () =>
    whileConnected(rig, id, async () => assertSaid(await rig.start(id, TASKS[id].args), answer)),
  )
}

/**
 * The default changes while the first model is answering, with reasoning and a tool call. The agent is also connected,
 * to a gateway that is not running, which `run` must overrule.
 */
async function switchMidSession(rig: Rig, id: AgentId, first: ProtocolId, second: ProtocolId): Promise<void> {
  await rig.node([MODELBAY, 'connect', id, '--yes', '--gateway-port', String(PORT)])
  const answer = await scriptTask(rig, id, () => rig.bay.app.roles.set(DEFAULT_WORKSPACE, 'main', second))
  assertSaid(await rig.node([MODELBAY, 'run', id, '--', ...TASKS[id].args]), answer)
  const turns = rig.server.requests.filter(({ body }) => body.tools).map(({ protocol }) => protocol)
  assert.deepEqual(turns.slice(0, 2), [first, second])
}

const [MAIN, FAST, NAMESAKE] = ['openai_responses', 'openai_chat_completions', 'anthropic_messages'] as const

/** A prompt hook and a subagent both use Claude Code's small model. A model that is named like it must not be called. */
async function claudeHelpers(rig: Rig): Promise<void> {
  const { server, bay, home } = rig
  await bay.addInService(modelAt(server, NAMESAKE, { name: 'claude-haiku-4-5' }))
  await bay.app.roles.set(DEFAULT_WORKSPACE, 'fast', FAST)
  server.clear()
  const [question, errand, answer] = [randomUUID(), randomUUID(), randomUUID()]
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'prompt', prompt: question }] }] }
  await put(join(home, '.claude/settings.json'), JSON.stringify({ hooks }))
  const input = { description: 'Look', prompt: errand, subagent_type: 'general-purpose', model: 'haiku' }
  server.respond(({ protocol, text }): Scripted => {
    if (protocol !== MAIN) return { answer: { text: '{"ok":true}' } }
    return {
      answer: text.includes(errand) ? { text: answer } : { tool_calls: [{ id: 'call_1', name: 'Agent', input }] },
    }
  })
  assertSaid(await rig.node([MODELBAY, 'run', 'claude', '--', '-p', 'Look around.']), answer)
  const toFast = server.requests.flatMap(({ protocol, text }) => (protocol === FAST ? text : [])).join()
  assert.ok(toFast.includes(question), 'The hook did not reach the fast model')
  assert.ok(toFast.includes(errand), 'The subagent did not reach the fast model')
  assert.ok(!server.requests.some(({ protocol }) => protocol === NAMESAKE), 'The namesake was called')
}

export const SWITCHING: Scenario[] = [
  ...AGENT_IDS.flatMap((id) => {
    const [own, other = own] = [AGENTS[id].protocol, TASKS[id].protocols[0]]
    const last = TASKS[id].protocols.at(-1) ?? own
    return [
      scenario(id, `calls a tool through connect, on ${other}`, [other], (rig) => readNoteConnected(rig, id)),
      scenario(id, `carries on after a switch from ${own} to ${last}`, [own, last], (rig) =>
        switchMidSession(rig, id, own, last),
      ),
    ]
  }),
  scenario('claude', 'sends its helper calls to the fast model', [MAIN, FAST], claudeHelpers),
]
