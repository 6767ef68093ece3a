// For a model without native tool calling: its tools are described in the prompt instead.
import type { Message, ModelRequest, TextBlock, ToolChoice, ToolDefinition, UserBlock } from '#shared/neutral.ts'
import { isAttachment } from './files.ts'
import { resultText } from './turns.ts'

/** With `<` escaped, nothing in the value can close the element. */
const element = (tag: string, value: object): TextBlock => ({
  type: 'text',
  text: `<${tag}>${JSON.stringify(value).replaceAll('<', '\\u003c')}</${tag}>`,
})

/** The request with its tools in the system prompt, and its earlier calls and results as text. */
export function withToolsAsText({ tools, tool_choice, ...request }: ModelRequest): ModelRequest {
  const names = new Map<string, string>()

  function userBlocks(block: UserBlock): UserBlock[] {
    if (block.type !== 'tool_result') return [block]
    const outcome = { [block.is_error ? 'error' : 'result']: resultText(block) }
    const attachments = block.content.filter(isAttachment)
    return [element('tool_response', { name: names.get(block.tool_call_id), ...outcome }), ...attachments]
  }

  const messages = request.messages.map((message): Message => {
    if (message.role === 'user') return { ...message, content: message.content.flatMap(userBlocks) }
    const content = message.content.map((block) => {
      if (block.type !== 'tool_call') return block
      names.set(block.id, block.name)
      return element('tool_call', { name: block.name, arguments: block.input })
    })
    return { ...message, content }
  })
  const guide = tools && tool_choice !== 'none' ? instructions(tools, tool_choice) : undefined
  return { ...request, messages, system: [request.system, guide].filter(Boolean).join('\n\n') || undefined }
}

function instructions(tools: ToolDefinition[], choice: ToolChoice | undefined): string {
  const rule = choice === 'required' ? 'You must call at least one tool now.' : 'If no tool is needed, answer directly.'
  return [
    'You can call these tools:',
    ...tools.map(({ name, description, parameters }) => JSON.stringify({ name, description, parameters })),
    'Write each call as <tool_call>{"name": "the tool", "arguments": {…}}</tool_call>, then end your turn.',
    'The results come back in <tool_response> elements. Never write those yourself.',
    typeof choice === 'object' ? `You must call ${choice.name} now.` : rule,
  ].join('\n')
}
