// One vendor's tool-call ids and tool names can be invalid at another. They are replaced by hashes, which are the same
// on every turn, so that prompt caching keeps working.
import { hash } from 'node:crypto'
import type { Message, ModelRequest, ToolCallBlock } from '#shared/neutral.ts'

/** What all four protocols accept. */
const PORTABLE_NAME = /^[A-Za-z_][\w-]{0,63}$/

// Nine letters or digits satisfy the strictest endpoint.
const shortHash = (text: string): string => hash('sha256', text, 'base64').replaceAll(/\W/g, '').slice(0, 9)

export function portableName(name: string): string {
  return PORTABLE_NAME.test(name) ? name : `_${name.replaceAll(/[^\w-]/g, '_').slice(-52)}_${shortHash(name)}`
}

/** The request with portable tool names, and with call ids that are unique and match `idPattern`. */
export function withToolAliases(request: ModelRequest, idPattern: RegExp): ModelRequest {
  const taken = new Set<string>()
  const latestAlias = new Map<string, string>()

  function aliasCall(call: ToolCallBlock): ToolCallBlock {
    // Ids that this endpoint issued go back unchanged, since some servers encode a signature in them.
    let id = call.native || idPattern.test(call.id) ? call.id : shortHash(call.id)
    if (taken.has(id)) id = shortHash(`${call.id} ${taken.size}`)
    taken.add(id)
    latestAlias.set(call.id, id)
    return { ...call, id, name: portableName(call.name) }
  }

  const messages = request.messages.map((message): Message => {
    if (message.role === 'assistant') {
      return {
        ...message,
        content: message.content.map((block) => (block.type === 'tool_call' ? aliasCall(block) : block)),
      }
    }
    const content = message.content.map((block) =>
      block.type === 'tool_result'
        ? { ...block, tool_call_id: latestAlias.get(block.tool_call_id) ?? block.tool_call_id }
        : block,
    )
    return { ...message, content }
  })
  const { tools, tool_choice } = request
  return {
    ...request,
    messages,
    tools: tools?.map((tool) => ({ ...tool, name: portableName(tool.name) })),
    tool_choice: typeof tool_choice === 'object' ? { name: portableName(tool_choice.name) } : tool_choice,
  }
}
