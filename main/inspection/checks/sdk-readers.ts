// The vendors' SDKs, reading a stream that Modelbay has already fetched. They are loaded on demand and send nothing.
import type { Message } from '@anthropic-ai/sdk/resources/messages'
import type { Part } from '@google/genai/web'
import type { ResponseStreamEvent } from 'openai/resources/responses/responses'

/** In characters. A stream is held whole in memory until an SDK reads it. */
export const LONGEST_STREAM = 2 ** 22

/** Some SDKs print what they cannot parse, and an endpoint's bytes must not reach the terminal. */
const QUIET = { logLevel: 'off', logger: { error() {}, warn() {}, info() {}, debug() {} } } as never

const replyOf = (stream: string): Response => new Response(stream, { headers: { 'content-type': 'text/event-stream' } })

async function openaiEvents<Event>(stream: string): Promise<import('openai/streaming').Stream<Event>> {
  const { Stream } = await import('openai/streaming')
  return Stream.fromSSEResponse<Event>(replyOf(stream), new AbortController(), QUIET)
}

async function readChat(stream: string): Promise<string> {
  const { ChatCompletionStream } = await import('openai/lib/ChatCompletionStream')
  const helper = ChatCompletionStream.fromReadableStream((await openaiEvents(stream)).toReadableStream())
  return (await helper.finalChatCompletion()).choices[0]?.message.content ?? ''
}

async function readResponse(stream: string): Promise<string> {
  const { ResponseStream } = await import('openai/lib/responses/ResponseStream')
  const helper = ResponseStream.fromReadableStream((await openaiEvents(stream)).toReadableStream())
  return (await helper.finalResponse()).output
    .flatMap((item) => (item.type === 'message' ? item.content : []))
    .map((part) => (part.type === 'output_text' ? part.text : ''))
    .join('')
}

/** Without the stream helper, as Codex reads them. */
export async function readResponseEvents(stream: string): Promise<ResponseStreamEvent[]> {
  const events: ResponseStreamEvent[] = []
  for await (const event of await openaiEvents<ResponseStreamEvent>(stream)) events.push(event)
  return events
}

export async function readMessage(stream: string): Promise<Message> {
  const { Stream } = await import('@anthropic-ai/sdk/streaming')
  const { MessageStream } = await import('@anthropic-ai/sdk/lib/MessageStream')
  const events = Stream.fromSSEResponse(replyOf(stream), new AbortController(), QUIET)
  return MessageStream.fromReadableStream(events.toReadableStream()).finalMessage()
}

export async function readParts(stream: string): Promise<Part[]> {
  // The build for browsers reads nothing from the environment.
  const { GoogleGenAI } = await import('@google/genai/web')
  const httpOptions = { baseUrl: 'http://sdk.invalid', fetch: () => Promise.resolve(replyOf(stream)) }
  const { models } = new GoogleGenAI({ apiKey: 'unused', httpOptions })
  const parts: Part[] = []
  for await (const chunk of await models.generateContentStream({ model: 'unused', contents: 'unused' }))
    parts.push(...(chunk.candidates?.[0]?.content?.parts ?? []))
  return parts
}

/** By protocol. `read` gives the reply's text, or throws as the SDK does. */
export const SDKS: Record<string, { name: string; read(stream: string): Promise<string> }> = {
  openai_chat_completions: { name: 'openai', read: readChat },
  openai_responses: { name: 'openai', read: readResponse },
  anthropic_messages: {
    name: '@anthropic-ai/sdk',
    read: async (stream) =>
      (await readMessage(stream)).content.map((one) => (one.type === 'text' ? one.text : '')).join(''),
  },
  gemini_generate_content: {
    name: '@google/genai',
    read: async (stream) =>
      (await readParts(stream)).map(({ text, thought }) => (thought ? '' : (text ?? ''))).join(''),
  },
}
