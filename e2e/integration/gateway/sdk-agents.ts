// The official SDKs as the smallest agents. Each step streams one turn, and answers its calls in the history.
import { Anthropic } from '@anthropic-ai/sdk'
import { type Content, GoogleGenAI } from '@google/genai'
import { OpenAI } from 'openai'
import type { ProtocolId } from '#e2e/support/contract-server/index.ts'
import { CHAT, GEMINI, MESSAGES, RESPONSES } from './wire.ts'

interface Target {
  url: string
  token: string
}
type Step = (target: Target, model: string) => Promise<{ text: string; calls: [name: string, input: unknown][] }>

const PROMPT = 'What is the weather?'
const [name, description] = ['weather', 'Looks up the weather']
const parameters = { type: 'object' as const, properties: { city: { type: 'string' } }, required: ['city'] }
const resultFor = (input: unknown): string => `Rain in ${(input as { city: string }).city}`
const openai = ({ url, token }: Target) => new OpenAI({ apiKey: token, baseURL: `${url}/v1`, maxRetries: 0 })

/** OpenAI's SDK adds what it has parsed, which a strict server does not take back. */
function asReceived(turn: object) {
  return JSON.parse(JSON.stringify(turn, (key, value) => (key.startsWith('parsed') ? undefined : value)))
}

function chatAgent(): Step {
  const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: 'user', content: PROMPT }]
  const tools = [{ type: 'function' as const, function: { name, description, parameters } }]
  return async (target, model) => {
    const message = await openai(target).chat.completions.stream({ model, messages, tools }).finalMessage()
    messages.push(asReceived(message))
    const calls = (message.tool_calls ?? []).map(({ id, function: called }): [string, unknown] => {
      const input = JSON.parse(called.arguments)
      messages.push({ role: 'tool', tool_call_id: id, content: resultFor(input) })
      return [called.name, input]
    })
    return { text: message.content ?? '', calls }
  }
}

function responsesAgent(): Step {
  const input: OpenAI.Responses.ResponseInput = [{ role: 'user', content: PROMPT }]
  const tools = [{ type: 'function' as const, name, description, parameters, strict: false }]
  return async (target, model) => {
    const include: OpenAI.Responses.ResponseIncludable[] = ['reasoning.encrypted_content']
    const stream = openai(target).responses.stream({ model, input, tools, store: false, include })
    let text = ''
    stream.on('response.output_text.delta', ({ delta }) => (text += delta))
    const { output, error } = await stream.finalResponse()
    if (error) throw new Error(error.message)
    input.push(...asReceived(output))
    const calls = output
      .filter((item) => item.type === 'function_call')
      .map((call): [string, unknown] => {
        const parsed = JSON.parse(call.arguments)
        input.push({ type: 'function_call_output', call_id: call.call_id, output: resultFor(parsed) })
        return [call.name, parsed]
      })
    return { text, calls }
  }
}

function messagesAgent(): Step {
  const messages: Anthropic.MessageParam[] = [{ role: 'user', content: PROMPT }]
  const tools = [{ name, description, input_schema: parameters }]
  return async ({ url, token }, model) => {
    const client = new Anthropic({ apiKey: token, authToken: null, baseURL: url, maxRetries: 0 })
    const { content } = await client.messages.stream({ model, messages, tools, max_tokens: 2000 }).finalMessage()
    const calls = content.filter((block) => block.type === 'tool_use')
    const results = calls.map(({ id, input }) => ({
      type: 'tool_result' as const,
      tool_use_id: id,
      content: resultFor(input),
    }))
    messages.push({ role: 'assistant', content }, { role: 'user', content: results })
    const text = content.map((block) => (block.type === 'text' ? block.text : '')).join('')
    return { text, calls: calls.map((call) => [call.name, call.input]) }
  }
}

function geminiAgent(): Step {
  const contents: Content[] = [{ role: 'user', parts: [{ text: PROMPT }] }]
  const config = { tools: [{ functionDeclarations: [{ name, description, parametersJsonSchema: parameters }] }] }
  return async ({ url, token }, model) => {
    const { models } = new GoogleGenAI({ apiKey: token, vertexai: false, httpOptions: { baseUrl: url } })
    const chunks = await Array.fromAsync(await models.generateContentStream({ model, contents, config }))
    const parts = chunks.flatMap(({ candidates }) => candidates?.[0]?.content?.parts ?? [])
    const calls = parts.flatMap(({ functionCall }) => functionCall ?? [])
    const results = calls.map((call) => ({
      functionResponse: { id: call.id, name: call.name, response: { output: resultFor(call.args) } },
    }))
    contents.push({ role: 'model', parts }, { role: 'user', parts: results })
    const text = parts.map((part) => (part.thought ? '' : (part.text ?? ''))).join('')
    return { text, calls: calls.map((call) => [call.name ?? '', call.args]) }
  }
}

export const AGENTS: Record<ProtocolId, () => Step> = {
  [CHAT]: chatAgent,
  [RESPONSES]: responsesAgent,
  [MESSAGES]: messagesAgent,
  [GEMINI]: geminiAgent,
}
