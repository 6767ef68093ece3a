import { createRequire } from 'node:module'
import { join } from 'node:path'
import type { ProtocolId } from '#e2e/support/contract-server/index.ts'
import { installPeer } from './peers.ts'

// The packages are outside the project, so their own types are out of reach.
type Provider = (settings: { apiKey: string; baseURL: string }) => Record<'chat' | 'responses', (id: string) => unknown>
interface Packages {
  ai: { streamText: (call: object) => { textStream: AsyncIterable<string> } }
  '@ai-sdk/anthropic': { createAnthropic: Provider }
  '@ai-sdk/google': { createGoogleGenerativeAI: Provider }
  '@ai-sdk/openai': { createOpenAI: Provider }
}

/** Reads one streamed reply with the `ai` package and each vendor's provider. */
export function aiStreams(origin: string, id: string): Record<ProtocolId, () => Promise<string>> {
  const load: <Name extends keyof Packages>(name: Name) => Packages[Name] = createRequire(
    join(installPeer('ai'), 'package.json'),
  )
  const { streamText } = load('ai')
  const reader = (model: unknown) => async (): Promise<string> => {
    let text = ''
    for await (const delta of streamText({ model, prompt: 'Hi', maxOutputTokens: 99, maxRetries: 0 }).textStream) {
      text += delta
    }
    return text
  }
  const settings = { apiKey: 'bench-key', baseURL: `${origin}/v1` }
  const openai = load('@ai-sdk/openai').createOpenAI(settings)
  return {
    openai_chat_completions: reader(openai.chat(id)),
    openai_responses: reader(openai.responses(id)),
    anthropic_messages: reader(load('@ai-sdk/anthropic').createAnthropic(settings).chat(id)),
    gemini_generate_content: reader(load('@ai-sdk/google').createGoogleGenerativeAI(settings).chat(id)),
  }
}
