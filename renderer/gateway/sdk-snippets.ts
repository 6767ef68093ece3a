import type { AgentTarget } from '#shared/agents.ts'
import { geminiModelName } from '#shared/gemini-model-name.ts'
import type { Shell } from '#shared/shells.ts'

export const LANGUAGES = ['Python', 'JavaScript'] as const
export type Language = (typeof LANGUAGES)[number]

/** A JSON string is a string in both languages. */
const literal = (text: string): string => JSON.stringify(text)

export const SDKS = {
  OpenAI: ({ url, token, model }) => ({
    Python: `from openai import OpenAI

client = OpenAI(
    base_url=${literal(`${url}/v1`)},
    api_key=${literal(token)},
)
reply = client.chat.completions.create(
    model=${literal(model)},
    messages=[{"role": "user", "content": "Hello"}],
)
print(reply.choices[0].message.content)`,
    JavaScript: `import OpenAI from "openai"

const client = new OpenAI({
  baseURL: ${literal(`${url}/v1`)},
  apiKey: ${literal(token)},
})
const reply = await client.chat.completions.create({
  model: ${literal(model)},
  messages: [{ role: "user", content: "Hello" }],
})
console.log(reply.choices[0].message.content)`,
  }),
  Anthropic: ({ url, token, model }) => ({
    Python: `from anthropic import Anthropic

client = Anthropic(
    base_url=${literal(url)},
    api_key=${literal(token)},
)
reply = client.messages.create(
    model=${literal(model)},
    max_tokens=1024,
    messages=[{"role": "user", "content": "Hello"}],
)
print(reply.content)`,
    JavaScript: `import Anthropic from "@anthropic-ai/sdk"

const client = new Anthropic({
  baseURL: ${literal(url)},
  apiKey: ${literal(token)},
})
const reply = await client.messages.create({
  model: ${literal(model)},
  max_tokens: 1024,
  messages: [{ role: "user", content: "Hello" }],
})
console.log(reply.content)`,
  }),
  Gemini: ({ url, token, model }) => ({
    Python: `from google import genai

client = genai.Client(
    http_options={"base_url": ${literal(url)}},
    api_key=${literal(token)},
)
reply = client.models.generate_content(
    model=${literal(geminiModelName(model))},
    contents="Hello",
)
print(reply.text)`,
    JavaScript: `import { GoogleGenAI } from "@google/genai"

const client = new GoogleGenAI({
  httpOptions: { baseUrl: ${literal(url)} },
  apiKey: ${literal(token)},
})
const reply = await client.models.generateContent({
  model: ${literal(geminiModelName(model))},
  contents: "Hello",
})
console.log(reply.text)`,
  }),
} satisfies Record<string, (target: AgentTarget) => Record<Language, string>>

export function curlSnippet({ url, token, model }: AgentTarget, shell: Shell): string {
  const body = JSON.stringify({ model, messages: [{ role: 'user', content: 'Hello' }] })
  const headers = [`Authorization: Bearer ${token}`, 'Content-Type: application/json']
  return [
    ...shell.post(shell.word(`${url}/v1/chat/completions`), body),
    ...headers.map((header) => `-H ${shell.word(header)}`),
  ].join(shell.continued)
}
