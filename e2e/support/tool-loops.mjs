// Tool loops of two frameworks, with their default settings. It prints each final answer.
// Usage, beside their packages: node tool-loops.mjs ai|agents GATEWAY_URL TOKEN MODEL TOOL_RESULT
import { z } from 'zod'

const [framework, url, apiKey, model, result] = process.argv.slice(2)
const weather = { description: 'Looks up the weather', execute: () => result }
const parameters = z.object({ city: z.string() })
const QUESTION = 'What is the weather in Oslo?'

async function* aiSdk() {
  const { generateText, stepCountIs, streamText, tool } = await import('ai')
  const openai = (await import('@ai-sdk/openai')).createOpenAI({ apiKey, baseURL: `${url}/v1` })
  const anthropic = (await import('@ai-sdk/anthropic')).createAnthropic({ apiKey, baseURL: `${url}/v1` })
  const google = (await import('@ai-sdk/google')).createGoogleGenerativeAI({ apiKey, baseURL: `${url}/v1beta` })
  const loop = {
    tools: { weather: tool({ ...weather, inputSchema: parameters }) },
    stopWhen: stepCountIs(4),
    prompt: QUESTION,
  }
  for (const provider of [openai(model), openai.chat(model), anthropic(model), google(model)]) {
    yield (await generateText({ model: provider, ...loop })).text
    yield await streamText({ model: provider, ...loop }).text
  }
}

async function* agentsSdk() {
  const { Agent, OpenAIProvider, Runner, tool } = await import('@openai/agents')
  const modelProvider = new OpenAIProvider({ apiKey, baseURL: `${url}/v1` })
  const runner = new Runner({ modelProvider, tracingDisabled: true })
  const agent = new Agent({ name: 'Forecaster', model, tools: [tool({ name: 'weather', ...weather, parameters })] })
  const first = await runner.run(agent, QUESTION)
  yield first.finalOutput
  const next = await runner.run(agent, 'And tomorrow?', { previousResponseId: first.lastResponseId, stream: true })
  await next.completed
  yield next.finalOutput
}

process.stdout.write(JSON.stringify(await Array.fromAsync(framework === 'ai' ? aiSdk() : agentsSdk())) + '\n')
