import { type Command, Option } from 'commander'
import { substitutionsIn } from '#main/client/attachments.ts'
import { CallError } from '#main/client/call-error.ts'
import type { CallProgress } from '#main/client/call-recorder.ts'
import type { CallOptions, Target } from '#main/client/client.ts'
import { failoversIn } from '#main/client/failovers.ts'
import { readTools } from '#main/client/read-definitions.ts'
import { readTextFile } from '#main/files/read-file.ts'
import { editCommand } from '#main/gateway/limits/edit-command.ts'
import type { RequestRecord, Warning } from '#shared/activity.ts'
import type { Substitution } from '#shared/attachments.ts'
import { ModelbayError } from '#shared/errors.ts'
import { foldEvent } from '#shared/fold.ts'
import type { JsonObject } from '#shared/json.ts'
import {
  type AssistantBlock,
  type ModelRequest,
  type Reply,
  type StreamEvent,
  textOf,
  type UserBlock,
} from '#shared/neutral.ts'
import { each, parseTimeout } from '../arguments.ts'
import { costFields } from '../cost-fields.ts'
import type { Output } from '../output.ts'
import { readFiles, readImage } from '../read-attachments.ts'
import { readText } from '../read-input.ts'
import { EXIT, type Run, type Session } from '../session.ts'
import { plainJson } from '../terminal-text.ts'

interface AskFlags {
  model?: string
  system?: string
  stream?: true
  object?: true
  file?: string[]
  image?: string[]
  tools?: string
  timeout?: number
}

type Answer = Reply & { object?: unknown }

const SUBSTITUTION_REMARKS: Record<Substitution, string> = {
  pdf_text: 'This model does not accept PDFs, so only their text was sent, without pictures or layout.',
  note: 'This model does not accept one of the attachments, so a note was sent in its place.',
}

const WARNING_REMARKS: Record<Warning, string> = {
  prompt_cut:
    'The endpoint counted far fewer tokens than were sent, so the model probably read only part of the prompt. `modelbay inspect` measures how much it reads.',
}

function warningsOf(requests: RequestRecord[]): Warning[] {
  return [...new Set(requests.flatMap(({ warnings }) => warnings ?? []))]
}

function jsonOf(answer: Answer, requests: RequestRecord[]): JsonObject {
  const { model_name, reported_model = null, content, object = null, stop_reason, response_id, usage } = answer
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
    reported_model,
    warnings: warningsOf(requests),
    ...costFields(requests),
    latency_ms: requests.reduce((sum, { latency_ms }) => sum + latency_ms, 0),
    ttft_ms: requests.at(-1)?.ttft_ms ?? null,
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

async function requestOf(
  { app }: Session,
  text: string,
  { system, file = [], image = [], tools }: AskFlags,
): Promise<ModelRequest> {
  const limits = await app.settings.get()
  const images = await Promise.all(image.map((path) => readImage(path, limits)))
  const content: UserBlock[] = [...images, ...(await readFiles(file, limits))]
  if (text.trim()) content.push({ type: 'text', text })
  return {
    system,
    messages: [{ role: 'user', content }],
    tools: tools === undefined ? undefined : await readTools(await readTextFile(tools, 'tools')),
  }
}

function mediaIn(content: readonly AssistantBlock[]): Set<string> {
  return new Set(content.flatMap((block) => (block.type === 'opaque' && block.media) || []))
}

function describeCalls(content: readonly AssistantBlock[]): string[] {
  return content.filter((block) => block.type === 'tool_call').map(({ name, input }) => `${name}(${plainJson(input)})`)
}

function remarkOnFailovers(output: Output, requests: RequestRecord[]): void {
  for (const { model_name, error_code } of failoversIn(requests)) {
    const why = new ModelbayError(error_code).message
    output.remark(`The route failed over from ${model_name} to ${requests.at(-1)?.model_name}. ${why} (${error_code})`)
  }
}

async function call(
  session: Session,
  prompt: string,
  flags: AskFlags,
  { onRequest, ...listeners }: Pick<CallOptions & Target, 'onAdjusted' | 'onCall' | 'onRequest'>,
): Promise<Answer> {
  const { app, workspace, output, signal } = session
  const target = { workspace, model: flags.model === undefined ? undefined : { name: flags.model }, onRequest }
  const request = await requestOf(session, prompt, flags)
  const options = { signal, timeout_ms: flags.timeout, ...listeners }
  if (flags.object) return app.client.generateJson(target, request, options)
  if (flags.stream) return app.client.streamText(target, request, { ...options, onEvent: streamPrinter(output) })
  return app.client.generateText(target, request, options)
}

async function ask(session: Session, argument: string, flags: AskFlags): Promise<number> {
  const { output, signal, workspace } = session
  const unprinted = (content: AssistantBlock[]): string => (flags.stream ? '' : spokenText(content))
  const requests: RequestRecord[] = []
  let logged: CallProgress | undefined
  const callFields = (): JsonObject => ({ call_id: logged?.id ?? null, failed_over: failoversIn(requests) })
  try {
    const prompt = argument === '-' ? await readText('prompt', signal) : argument
    if (!prompt.trim() && !flags.file)
      throw new ModelbayError('INPUT_INVALID', { field: 'prompt', reason: 'no_messages' })
    output.progress('Waiting for the reply…')
    const substitutions: Substitution[] = []
    const answer = await call(session, prompt, flags, {
      onAdjusted: (made) => substitutions.push(...substitutionsIn(made)),
      onCall: (progress) => (logged = progress),
      onRequest: (request) => requests.push(request),
    })
    output.result({ ...jsonOf(answer, requests), ...callFields() }, () =>
      flags.object
        ? plainJson(answer.object, 2)
        : [...(spokenText(answer.content) ? [unprinted(answer.content)] : []), ...describeCalls(answer.content)].join(
            '\n',
          ),
    )
    remarkOnFailovers(output, requests)
    for (const substitution of new Set(substitutions)) output.remark(SUBSTITUTION_REMARKS[substitution])
    for (const warning of warningsOf(requests)) output.remark(WARNING_REMARKS[warning])
    for (const media of mediaIn(answer.content)) output.remark(`The reply's ${media} is not shown.`)
    if (answer.stop_reason === 'max_tokens') output.remark('The reply stopped at the output limit.')
    if (answer.stop_reason === 'content_filter') output.remark("The endpoint's content filter stopped the reply.")
    return EXIT.ok
  } catch (error) {
    if (!(error instanceof ModelbayError)) throw error
    const partial = error instanceof CallError ? error.partial.content : []
    if (spokenText(partial) && !flags.object) output.text(`${unprinted(partial)}\n`)
    remarkOnFailovers(output, requests)
    const pointer =
      logged && error.code !== 'MODEL_CANCELLED'
        ? `The call: ${editCommand('calls show', logged.id, workspace)}`
        : undefined
    output.failure(error, { partial_text: textOf(partial), ...costFields(requests), ...callFields() }, pointer)
    return EXIT.failed
  }
}

export function askCommand(program: Command, run: Run): void {
  program
    .command('ask')
    .argument('[prompt]', 'the prompt, or - to read it from standard input; optional with --file')
    .description('send a prompt to a model and print its reply')
    .option('-m, --model <name>', 'the model or route to ask, instead of the default')
    .option('--system <text>', 'the system prompt')
    .option('--stream', 'print the reply as it arrives')
    .addOption(new Option('--object', 'ask for a JSON object').conflicts(['stream', 'tools']))
    .option('--file <path>', 'attach a PDF, text, audio, video or image file, or a URL (repeatable)', each(String))
    .option('--image <file>', 'attach a JPEG, PNG, GIF or WebP (repeatable)', each(String))
    .option('--tools <file>', 'offer the tools in a JSON file; their calls are printed, not run')
    .option('--timeout <seconds>', 'give up when the endpoint sends nothing for this long', parseTimeout)
    .action((prompt: string | undefined, flags: AskFlags, command: Command) => {
      if (prompt === undefined && !flags.file) command.error("error: missing required argument 'prompt'")
      return run((session) => ask(session, prompt ?? '', flags))
    })
}
