import { type Command, Option } from 'commander'
import { CallError } from '#main/client/call-error.ts'
import { ModelbayError } from '#shared/errors.ts'
import { foldEvent } from '#shared/fold.ts'
import type { JsonObject } from '#shared/json.ts'
import { type AssistantBlock, type Reply, type StreamEvent, textOf, userMessage } from '#shared/neutral.ts'
import { parseTimeout } from '../arguments.ts'
import type { Output } from '../output.ts'
import { EXIT, type Run, type Session } from '../session.ts'
import { plainJson } from '../terminal-text.ts'

interface AskFlags {
  model?: string
  system?: string
  stream?: true
  object?: true
  timeout?: number
}

type Answer = Reply & { object?: unknown }

function jsonOf({ model_name, content, object = null, stop_reason, response_id, usage }: Answer): JsonObject {
  return {
    model_name,
    text: textOf(content),
    reasoning: textOf(content, 'reasoning') || null,
    refusal: textOf(content, 'refusal') || null,
    tool_calls: content
      .filter((block) => block.type === 'tool_call')
      .map(({ id, name, input }) => ({ id, name, input })),
    object,
    stop_reason,
    response_id,
    usage,
  }
}

function spokenText(content: readonly AssistantBlock[]): string {
  return textOf(content) + textOf(content, 'refusal')
}

function streamPrinter(output: Output): (event: StreamEvent) => void {
  const content: AssistantBlock[] = []
  return (event) => {
    foldEvent(content, event)
    if (event.type !== 'block_delta') return
    const type = content[event.index]?.type
    if (type === 'text' || type === 'refusal') output.text(event.delta)
  }
}

function call({ app, workspace, output, signal }: Session, prompt: string, flags: AskFlags): Promise<Answer> {
  const target = { workspace, model: flags.model === undefined ? undefined : { name: flags.model } }
  const request = { system: flags.system, messages: [userMessage(prompt)] }
  const options = { signal, timeout_ms: flags.timeout }
  if (flags.object) return app.client.generateJson(target, request, options)
  if (flags.stream) return app.client.streamText(target, request, { ...options, onEvent: streamPrinter(output) })
  return app.client.generateText(target, request, options)
}

async function ask(session: Session, prompt: string, flags: AskFlags): Promise<number> {
  const { output } = session
  const unprinted = (content: AssistantBlock[]): string => (flags.stream ? '' : spokenText(content))
  try {
    if (prompt.trim() === '') throw new ModelbayError('INPUT_INVALID', { field: 'prompt' })
    output.progress('Waiting for the reply…')
    const answer = await call(session, prompt, flags)
    output.result(jsonOf(answer), () => (flags.object ? plainJson(answer.object, 2) : unprinted(answer.content)))
    if (answer.stop_reason === 'max_tokens') output.remark('The reply stopped at the output limit.')
    if (answer.stop_reason === 'content_filter') output.remark("The endpoint's content filter stopped the reply.")
    return EXIT.ok
  } catch (error) {
    if (!(error instanceof ModelbayError)) throw error
    const partial = error instanceof CallError ? error.partial.content : []
    if (spokenText(partial) && !flags.object) output.text(`${unprinted(partial)}\n`)
    output.failure(error, { partial_text: textOf(partial) })
    return EXIT.failed
  }
}

export function askCommand(program: Command, run: Run): void {
  program
    .command('ask <prompt>')
    .description('get a reply from a model in service')
    .option('-m, --model <name>', 'the model to ask, instead of the default')
    .option('--system <text>', 'the system prompt')
    .option('--stream', 'print the reply as it arrives')
    .addOption(new Option('--object', 'ask for a JSON object').conflicts('stream'))
    .option('--timeout <seconds>', 'how long the endpoint may stay silent', parseTimeout)
    .action((prompt: string, flags: AskFlags) => run((session) => ask(session, prompt, flags)))
}
