// Small copies of the requests that each coding agent sends, and of how it reads a reply and answers a tool call.
import type { AgentId } from '#shared/agents.ts'
import type { JsonObject } from '#shared/json.ts'
import { readMessage, readParts, readResponseEvents } from './sdk-readers.ts'

const RULES = "You are a coding agent in the user's terminal. Use your tools to do what the user asks."
const TASK = 'Run `cat ticket.txt` and tell me the ticket number in it.'
const DESCRIPTION = 'Runs a shell command and returns its output.'

export interface AgentTurn {
  text: string
  /** What the agent adds to its history, given its tools' output. Unset where no tool was called. */
  next?: (output: string) => unknown[]
}

export interface AgentClient {
  path: string
  headers?: Record<string, string>
  opening: unknown[]
  body(history: unknown[], limit: number): JsonObject
  read(stream: string): Promise<AgentTurn>
}

const shellSchema = (command: string): JsonObject => ({
  type: 'object',
  properties: { [command]: { type: 'string', description: 'The command to run.' }, timeout: { type: 'number' } },
  required: [command],
  additionalProperties: false,
})

const CACHED = { cache_control: { type: 'ephemeral' } }

const claude: AgentClient = {
  path: '/v1/messages?beta=true',
  headers: { 'anthropic-version': '2023-06-01', 'anthropic-beta': 'claude-code-20250219' },
  opening: [
    {
      role: 'user',
      content: [
        { type: 'text', text: '<system-reminder>The working directory is /project.</system-reminder>' },
        { type: 'text', text: TASK, ...CACHED },
      ],
    },
  ],
  body: (messages, max_tokens) => ({
    model: 'default',
    stream: true,
    max_tokens,
    system: [RULES, 'Be brief.'].map((text) => ({ type: 'text', text, ...CACHED })),
    tools: [
      {
        name: 'Bash',
        description: DESCRIPTION,
        input_schema: { $schema: 'https://json-schema.org/draft/2020-12/schema', ...shellSchema('command') },
      },
    ],
    metadata: { user_id: 'inspection' },
    messages,
  }),
  async read(stream) {
    const { content } = await readMessage(stream)
    const calls = content.filter((block) => block.type === 'tool_use')
    const next = (output: string): unknown[] => [
      { role: 'assistant', content },
      { role: 'user', content: calls.map(({ id }) => ({ type: 'tool_result', tool_use_id: id, content: output })) },
    ]
    const text = content.map((block) => (block.type === 'text' ? block.text : '')).join('')
    return { text, next: calls.length > 0 ? next : undefined }
  },
}

const codex: AgentClient = {
  path: '/v1/responses',
  opening: [
    { type: 'message', role: 'developer', content: [{ type: 'input_text', text: 'You may read any file.' }] },
    { type: 'message', role: 'user', content: [{ type: 'input_text', text: '<cwd>/project</cwd>' }] },
    { type: 'message', role: 'user', content: [{ type: 'input_text', text: TASK }] },
  ],
  body: (input, max_output_tokens) => ({
    model: 'default',
    stream: true,
    store: false,
    // Codex sets no limit, but the cap needs one.
    max_output_tokens,
    instructions: RULES,
    tools: [
      {
        type: 'function',
        name: 'exec_command',
        description: DESCRIPTION,
        strict: false,
        parameters: shellSchema('cmd'),
      },
    ],
    tool_choice: 'auto',
    parallel_tool_calls: true,
    include: ['reasoning.encrypted_content'],
    prompt_cache_key: 'inspection',
    input,
  }),
  async read(stream) {
    const events = await readResponseEvents(stream)
    if (events.at(-1)?.type !== 'response.completed') throw new Error('The stream did not end with response.completed')
    const items = events.flatMap((event) => (event.type === 'response.output_item.done' ? event.item : []))
    const calls = items.filter((item) => item.type === 'function_call')
    const next = (output: string): unknown[] => [
      ...items.map((item) => ({ ...item, id: undefined, status: undefined })),
      ...calls.map(({ call_id }) => ({ type: 'function_call_output', call_id, output })),
    ]
    const parts = items.flatMap((item) => (item.type === 'message' ? item.content : []))
    const text = parts.map((part) => (part.type === 'output_text' ? part.text : '')).join('')
    return { text, next: calls.length > 0 ? next : undefined }
  },
}

const gemini: AgentClient = {
  path: '/v1beta/models/default:streamGenerateContent?alt=sse',
  opening: [{ role: 'user', parts: [{ text: 'The working directory is /project.' }, { text: TASK }] }],
  body: (contents, maxOutputTokens) => ({
    systemInstruction: { role: 'user', parts: [{ text: RULES }] },
    tools: [
      {
        functionDeclarations: [
          { name: 'run_shell_command', description: DESCRIPTION, parametersJsonSchema: shellSchema('command') },
        ],
      },
    ],
    generationConfig: { temperature: 1, topP: 0.95, topK: 64, maxOutputTokens },
    contents,
  }),
  async read(stream) {
    const parts = (await readParts(stream)).filter(({ thought, text }) => !thought && text !== '')
    const calls = parts.flatMap(({ functionCall }) => functionCall ?? [])
    const next = (output: string): unknown[] => [
      { role: 'model', parts },
      { role: 'user', parts: calls.map(({ id, name }) => ({ functionResponse: { id, name, response: { output } } })) },
    ]
    return { text: parts.map(({ text }) => text ?? '').join(''), next: calls.length > 0 ? next : undefined }
  },
}

export const AGENT_CLIENTS = { claude, codex, gemini } satisfies Partial<Record<AgentId, AgentClient>>
