// Real programs on more than a plain tool call: files, web search, a change of model, and stored state.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { copyFile } from 'node:fs/promises'
import { join } from 'node:path'
import { PROTOCOL_IDS, type ProtocolId, type Scripted } from '#e2e/support/contract-server/index.ts'
import { wordPdf } from '#main/verification/word-pdf.ts'
import { AGENTS } from '#shared/agents.ts'
import { DEFAULT_WORKSPACE } from '#shared/models.ts'
import { assertSaid, put, type Rig, type Scenario } from './rig.ts'
import { USAGE as usage } from './tool-tasks.ts'

const [CHAT, RESPONSES, MESSAGES, GEMINI] = [
  'openai_chat_completions',
  'openai_responses',
  'anthropic_messages',
  'gemini_generate_content',
] as const

const FRAMEWORKS = { ai: 'ai', agents: '@openai/agents' }
export const FRAMEWORK_PACKAGES = [
  'ai',
  '@ai-sdk/openai',
  '@ai-sdk/anthropic',
  '@ai-sdk/google',
  '@openai/agents',
  'zod',
]

const calling = (name: string, input: Record<string, string>): Scripted => ({
  answer: { usage, reasoning: 'A tool will tell.', tool_calls: [{ id: `call_${randomUUID()}`, name, input }] },
})

/** The model reads a PDF, searches, and answers only when both have come back. A Chat model takes text alone. */
async function readAndSearch(rig: Rig, protocol: ProtocolId): Promise<void> {
  const [words, url, answer] = [randomUUID(), `https://tides.example/${randomUUID()}`, randomUUID()]
  const pdf = wordPdf(words)
  const file_path = join(rig.project, 'tides.pdf')
  await put(file_path, pdf)
  if (protocol === CHAT) await rig.bay.app.roles.set(DEFAULT_WORKSPACE, 'search', GEMINI)
  rig.server.respond(({ body }): Scripted | undefined => {
    const sent = JSON.stringify(body)
    const hasPdf = sent.includes(pdf.toString('base64'))
    if (hasPdf && protocol === CHAT)
      return { error: { status: 400, message: 'unknown variant `file`, expected `text`' } }
    if (/"web_search"|googleSearch/.test(JSON.stringify(body.tools ?? []))) {
      return { answer: { text: 'At nine.', search: { query: 'tides', sources: [{ url, title: 'Tides' }] } } }
    }
    if (!body.tools) return undefined
    if (!hasPdf && !sent.includes(words)) return calling('Read', { file_path })
    return sent.includes(url) ? { answer: { text: answer } } : calling('WebSearch', { query: 'tides' })
  })
  assertSaid(await rig.run('claude', protocol, ['-p', 'When is high water?', '--allowedTools', 'WebSearch']), answer)
}

/** The second model answers only if it is sent what the first one's tool found. */
async function resumeElsewhere(rig: Rig, first: ProtocolId, second: ProtocolId): Promise<void> {
  const [note, contents, answer] = [join(rig.project, 'note.txt'), randomUUID(), randomUUID()]
  await put(note, contents)
  rig.server.respond(({ protocol, body }): Scripted | undefined => {
    const isRead = JSON.stringify(body).includes(contents)
    if (protocol === second) return { answer: { usage, text: isRead ? answer : 'Nothing was read.' } }
    return isRead
      ? { answer: { usage, reasoning: 'That is all.', text: 'Read.' } }
      : calling('exec_command', { cmd: `cat ${note}` })
  })
  await rig.run('codex', first, ['exec', '--skip-git-repo-check', 'Read note.txt.'])
  assertSaid(await rig.run('codex', second, ['exec', '--skip-git-repo-check', 'resume', '--last', 'And?']), answer)
}

/** A framework with its default settings calls a tool, answers, and takes a second question. */
async function toolLoop(rig: Rig, installed: string, framework: string, protocol: ProtocolId): Promise<void> {
  const { gateway, tokens } = rig.bay.app
  const [result, answer] = [randomUUID(), randomUUID()]
  // A Responses model holds the earlier turns itself.
  rig.server.respond(({ body }) =>
    body.previous_response_id || JSON.stringify(body).includes(result)
      ? { answer: { text: answer } }
      : calling('weather', { city: 'Oslo' }),
  )
  await gateway.listenOn(0)
  const { url } = await gateway.state()
  const { token } = await tokens.create(DEFAULT_WORKSPACE, { name: framework })
  // Beside the packages, so that its imports find them.
  const script = join(installed, 'tool-loops.mjs')
  await copyFile(join(import.meta.dirname, '../../e2e/support/tool-loops.mjs'), script)
  const printed = await rig.node([script, framework, url ?? '', token, protocol, result])
  const [answers = ''] = printed.split('\n')
  assert.deepEqual(new Set(JSON.parse(answers) as string[]), new Set([answer]), printed)
}

export const CARRYING: Scenario[] = [
  ...([CHAT, RESPONSES, GEMINI] as const).map((protocol): Scenario => ({
    program: 'claude',
    npm_package: AGENTS.claude.npm_package,
    label: `reads a PDF and searches on ${protocol}`,
    protocols: protocol === CHAT ? [CHAT, GEMINI] : [protocol],
    perform: (rig) => readAndSearch(rig, protocol),
  })),
  ...(
    [
      [MESSAGES, RESPONSES],
      [RESPONSES, GEMINI],
      [GEMINI, CHAT],
    ] as const
  ).map(([first, second]): Scenario => ({
    program: 'codex',
    npm_package: AGENTS.codex.npm_package,
    label: `resumes a session from ${first} on ${second}`,
    protocols: [first, second],
    perform: (rig) => resumeElsewhere(rig, first, second),
  })),
  ...Object.entries(FRAMEWORKS).flatMap(([program, npm_package]) =>
    PROTOCOL_IDS.map((protocol): Scenario => ({
      program,
      npm_package,
      label: `finishes its tool loops on ${protocol}`,
      protocols: [protocol],
      perform: (rig, installed) => toolLoop(rig, installed, program, protocol),
    })),
  ),
]
