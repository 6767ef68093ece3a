import type { CapturedBody, CapturedExchange, CaptureView, PromptChange } from '#shared/capture.ts'
import type { AssistantBlock, UserBlock } from '#shared/neutral.ts'
import { counted } from './words.ts'

const CUT = '[Cut here: the rest was over the size limit.]'
const SECTIONS = { tools: 'the tools', system: 'the system prompt', messages: 'the messages' }

/** Indented, so that captured text cannot pass for a heading. */
const section = (title: string, text: string): string => `${title}\n${text.replaceAll(/^/gm, '    ')}`
const bodyText = ({ text, is_cut }: CapturedBody): string => (is_cut ? `${text}\n${CUT}` : text.trimEnd())

function describeBlock(block: UserBlock | AssistantBlock): string {
  if (block.type === 'text') return block.text
  if (block.type === 'tool_call') return `[calls ${block.name}] ${JSON.stringify(block.input)}`
  if (block.type === 'tool_result')
    return `[tool ${block.is_error ? 'error' : 'result'}] ${describeBlocks(block.content)}`
  return 'text' in block ? `[${block.type}] ${block.text}` : `[${block.type}]`
}

const describeBlocks = (blocks: (UserBlock | AssistantBlock)[]): string => blocks.map(describeBlock).join('\n')

function describeChange(change: PromptChange): string {
  if (!('previous_call_id' in change)) {
    return {
      first: 'No similar call was captured earlier with this access token.',
      stored: 'This call continues a conversation that is stored on a server, so its body has only part of the prompt.',
      unreadable: 'The body is cut or is not JSON, so it cannot be compared.',
    }[change.kind]
  }
  const against = `Compared with call ${change.previous_call_id}${change.is_other_model ? ', which asked for another model and so had another cache' : ''}:`
  if (change.kind !== 'changed') {
    const verdicts = {
      same: 'the prompt is the same.',
      grew: 'the prompt only grew, so its beginning can come from the cache.',
      shrank: 'the prompt is a shorter part of that one, with the same beginning.',
    }
    return `${against} ${verdicts[change.kind]}`
  }
  const { section: where, path, lead, before, after, shared } = change
  const quoted = (rest: string | null): string => (rest === null ? '(nothing)' : JSON.stringify(lead + rest))
  return [
    `${against} the prompt first differs in ${SECTIONS[where]} (${path}), after ${Math.floor(shared * 100)}% of it.`,
    `Was: ${quoted(before)}`,
    `Now: ${quoted(after)}`,
  ].join('\n')
}

function describeExchange({ request, reply }: CapturedExchange, nth: number): string[] {
  return [
    section(`Request ${nth + 1}, to ${request.url}`, bodyText(request.body)),
    reply
      ? section(`Reply ${nth + 1} (HTTP ${reply.status})`, bodyText(reply.body))
      : `Request ${nth + 1} got no reply.`,
  ]
}

export function describeCapture(capture: CaptureView): string {
  const { client, conversation, answer, requests, omitted_requests } = capture
  const asked = conversation
    ? [
        conversation.tools?.length && section('Tools', conversation.tools.map(({ name }) => name).join(', ')),
        conversation.system && section('System', conversation.system),
        ...conversation.messages.map(({ role, content }) =>
          section(role === 'user' ? 'User' : 'Assistant', describeBlocks(content)),
        ),
      ]
    : [section('The client sent', bodyText(client.request.body))]
  const isReadable = answer.length > 0 && !client.reply?.body.is_cut
  return [
    section('Where the prompt first differs', describeChange(capture.prompt_change)),
    ...asked,
    client.reply &&
      section(
        `Reply to the client (HTTP ${client.reply.status})`,
        isReadable ? describeBlocks(answer) : bodyText(client.reply.body),
      ),
    capture.is_interrupted && 'The connection closed before the reply had ended.',
    ...requests.flatMap(describeExchange),
    omitted_requests > 0 && `Not captured: ${counted(omitted_requests, 'further request')}.`,
    'To send it again, `modelbay capture curl ID` prints a command.',
  ]
    .filter(Boolean)
    .join('\n\n')
}
