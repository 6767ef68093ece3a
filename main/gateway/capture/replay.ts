// Turns a captured request into a conversation of the playground.
import { randomUUID } from 'node:crypto'
import { newAnswer } from '#main/playground/answer-run.ts'
import type { Outgoing } from '#main/playground/playground.ts'
import type { ClientRequest } from '#main/protocols/serving/adapter.ts'
import type { ReplayLosses } from '#shared/capture.ts'
import type { InputBlock, Message } from '#shared/neutral.ts'
import type { StoredTurn } from '#shared/playground.ts'

const CARRIED = new Set(['system', 'messages', 'tools', 'json'])
const ADDED_MESSAGE = 'Continue.'
/** Stands for the model in the turns that the client sent as history. */
const EARLIER_MODEL = 'captured'

export interface Replay {
  outgoing: Omit<Outgoing, 'workspace'>
  losses: ReplayLosses
}

export function replayOf({ request, dropped }: ClientRequest, api_protocol: string, model: string): Replay {
  const { system = '', tools = [], json, messages } = request
  const unset = Object.entries(request).filter(([field, value]) => !CARRIED.has(field) && value !== undefined)
  const lost = new Set([...unset.map(([field]) => field), ...dropped])
  const turns: StoredTurn[] = []

  function ask(blocks: InputBlock[]): StoredTurn {
    // A turn always has an answer, so two messages in a row make one.
    const open = turns.at(-1)?.answers.length === 0 ? turns.pop() : undefined
    const turn: StoredTurn = open ?? { id: randomUUID(), text: '', images: [], files: [], answers: [] }
    for (const block of blocks) {
      if (block.type === 'text') turn.text += (turn.text && '\n\n') + block.text
      else if ('url' in block.source) lost.add(`${block.type}.url`)
      else if (block.type === 'image') turn.images.push({ type: 'image', source: block.source })
      else turn.files.push({ type: 'file', source: block.source, name: block.name ?? 'file' })
    }
    turns.push(turn)
    return turn
  }
  function answer(message: Message): void {
    const { answers } = turns.at(-1) ?? ask([{ type: 'text', text: ADDED_MESSAGE }])
    answers[0] ??= {
      ...newAnswer({ id: randomUUID(), model_name: EARLIER_MODEL, api_protocol, substitutions: [] }),
      status: 'completed',
    }
    answers[0].messages.push(message)
  }
  for (const message of messages) {
    if (message.role === 'assistant') answer(message)
    else {
      const results = message.content.filter((block) => block.type === 'tool_result')
      const said = message.content.filter((block) => block.type !== 'tool_result')
      if (results.length > 0) answer({ role: 'user', content: results })
      if (said.length > 0) ask(said)
    }
  }

  const last = turns.at(-1)
  const open = last?.answers.length === 0 ? turns.pop() : undefined
  const asked = open && (open.text.trim() || open.images[0] || open.files[0]) ? open : undefined
  // The playground offers either tools or JSON.
  if (json && tools.length > 0) lost.add('json')
  if (tools.some(({ strict }) => strict)) lost.add('tools.strict')
  const definitions = tools.map(({ name, description, parameters }) => ({ name, description, parameters }))
  const setup = {
    models: [model],
    system,
    json: json !== undefined && tools.length === 0,
    schema: json?.schema ? JSON.stringify(json.schema, null, 2) : '',
    built_in_tools: [],
    own_tools: tools.length > 0 ? JSON.stringify(definitions, null, 2) : '',
  }
  const { text = ADDED_MESSAGE, images = [], files } = asked ?? {}
  return {
    outgoing: { setup, history: turns, text, images, files },
    losses: { fields: [...lost], adds_message: !asked },
  }
}
