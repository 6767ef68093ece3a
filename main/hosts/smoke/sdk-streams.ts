import { Anthropic } from '@anthropic-ai/sdk'
// The Node build of this SDK can look for cloud credentials, and brings a library to do so.
import { GoogleGenAI } from '@google/genai/web'
import { OpenAI } from 'openai'

type SdkProtocol = 'openai_chat_completions' | 'openai_responses' | 'anthropic_messages' | 'gemini_generate_content'

async function joined<Chunk>(
  stream: Promise<AsyncIterable<Chunk>>,
  textOf: (chunk: Chunk) => string | null | undefined,
): Promise<string> {
  let text = ''
  for await (const chunk of await stream) text += textOf(chunk) ?? ''
  return text
}

/** For each protocol, a function that streams one reply through the vendor's own SDK and returns its text. */
export function sdkStreams(origin: string, apiKey: string, model: string): Record<SdkProtocol, () => Promise<string>> {
  const openai = new OpenAI({ apiKey, baseURL: `${origin}/v1`, maxRetries: 0 })
  const anthropic = new Anthropic({ apiKey, authToken: null, baseURL: origin, maxRetries: 0, openTelemetry: false })
  const google = new GoogleGenAI({ apiKey, vertexai: false, httpOptions: { baseUrl: origin } })
  const messages = [{ role: 'user' as const, content: 'Hi' }]
  return {
    openai_chat_completions: () =>
      joined(
        openai.chat.completions.create({ model, messages, stream: true }),
        (chunk) => chunk.choices[0]?.delta.content,
      ),
    openai_responses: () =>
      joined(openai.responses.create({ model, input: 'Hi', stream: true }), (event) =>
        event.type === 'response.output_text.delta' ? event.delta : '',
      ),
    anthropic_messages: () =>
      joined(anthropic.messages.create({ model, messages, max_tokens: 64, stream: true }), (event) =>
        event.type === 'content_block_delta' && event.delta.type === 'text_delta' ? event.delta.text : '',
      ),
    gemini_generate_content: () =>
      joined(google.models.generateContentStream({ model, contents: 'Hi' }), (chunk) => chunk.text),
  }
}
