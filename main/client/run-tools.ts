import canonicalize from 'canonicalize'
import { unlessAborted } from '#main/events/unless-aborted.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { JsonObject } from '#shared/json.ts'
import { MAX_TOOL_ROUNDS } from '#shared/limits.ts'
import type {
  AssistantBlock,
  Message,
  ModelRequest,
  Reply,
  ToolCallBlock,
  ToolDefinition,
  ToolResultBlock,
} from '#shared/neutral.ts'

export interface RunnableTool extends ToolDefinition {
  /** It changes nothing, so it may run beside others. */
  safe?: boolean
  run(
    input: JsonObject,
    context: { call: ToolCallBlock; signal: AbortSignal },
  ): Promise<string | ToolResultBlock['content']>
}

export interface ToolLoop {
  tools: RunnableTool[]
  /** Called once a round, before any tool runs, to approve or decline each call. Without it, all calls run. */
  approve?: (calls: ToolCallBlock[], signal: AbortSignal) => Promise<boolean[]>
  /** Called with each finished turn: the model's reply, or the results of its calls. */
  onStep?: (message: Message) => void
}

export interface ToolRun {
  reply: Reply
  /** The turns that the run added, ending with the model's answer. */
  messages: Message[]
}

/** Asks, runs the tools that the model calls and asks again, until it answers. */
export async function runTools(
  ask: (request: ModelRequest) => Promise<Reply>,
  request: ModelRequest,
  loop: ToolLoop,
  signal: AbortSignal,
): Promise<ToolRun> {
  const tools = loop.tools.map(({ name, description, parameters, strict }) => ({
    name,
    description,
    parameters,
    strict,
  }))
  const messages: Message[] = []
  const step = (message: Message): void => {
    messages.push(message)
    loop.onStep?.(message)
  }
  for (let round = 1; ; round++) {
    // A choice that forces a call holds for the first round only, or the model could never answer.
    const tool_choice = round === 1 ? request.tool_choice : undefined
    const reply = await ask({ ...request, tools, tool_choice, messages: [...request.messages, ...messages] })
    const content = withoutDuplicateCalls(reply.content)
    const calls = content.filter((block) => block.type === 'tool_call')
    if (calls.length > 0 && round === MAX_TOOL_ROUNDS)
      throw new ModelbayError('MODEL_TOO_MANY_TOOL_ROUNDS', { params: { max: round } })
    step({ role: 'assistant', content })
    if (calls.length === 0) return { reply, messages }
    const results = await unlessAborted(resultsOf(calls, loop, signal), signal).catch((error: unknown) => {
      throw signal.aborted ? new ModelbayError('MODEL_CANCELLED') : error
    })
    step({ role: 'user', content: results })
  }
}

function withoutDuplicateCalls(content: AssistantBlock[]): AssistantBlock[] {
  const seen = new Set<string>()
  return content.filter((block) => {
    if (block.type !== 'tool_call') return true
    const identity = `${block.name} ${canonicalize(block.input)}`
    return !seen.has(identity) && seen.add(identity)
  })
}

async function resultsOf(
  calls: ToolCallBlock[],
  { tools, approve }: ToolLoop,
  signal: AbortSignal,
): Promise<ToolResultBlock[]> {
  const toolFor = (call: ToolCallBlock): RunnableTool | undefined => tools.find(({ name }) => name === call.name)
  const known = calls.filter(toolFor)
  const approvals = known.length > 0 && approve ? await approve(known, signal) : known.map(() => true)
  const results: Promise<ToolResultBlock>[] = []
  for (const call of calls) {
    const tool = toolFor(call)
    if (!tool) results.push(Promise.resolve(failure(call, `There is no tool named ${call.name}.`)))
    else if (approvals[known.indexOf(call)] !== true)
      results.push(Promise.resolve(failure(call, 'The user declined this call.')))
    else if (tool.safe) results.push(runOne(tool, call, signal))
    // It may change what the others read, so it runs alone, in its place in the order.
    else results.push(Promise.resolve(await Promise.all(results).then(() => runOne(tool, call, signal))))
  }
  return Promise.all(results)
}

async function runOne(tool: RunnableTool, call: ToolCallBlock, signal: AbortSignal): Promise<ToolResultBlock> {
  try {
    signal.throwIfAborted()
    const output = await tool.run(call.input, { call, signal })
    return {
      type: 'tool_result',
      tool_call_id: call.id,
      content: typeof output === 'string' ? [{ type: 'text', text: output }] : output,
    }
  } catch (error) {
    return failure(call, error instanceof Error ? error.message : String(error))
  }
}

function failure({ id }: ToolCallBlock, text: string): ToolResultBlock {
  return { type: 'tool_result', tool_call_id: id, content: [{ type: 'text', text }], is_error: true }
}
