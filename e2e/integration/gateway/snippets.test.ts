// Runs the snippets of the Gateway page against a real gateway, with model names that are awkward to quote.
import { execFile } from 'node:child_process'
import { mkdir, symlink, writeFile } from 'node:fs/promises'
import { delimiter, join } from 'node:path'
import { promisify } from 'node:util'
import { beforeAll, describe, expect, test } from 'vitest'
import { GREETING } from '#e2e/support/contract-server/index.ts'
import { manualSnippet, runSnippet } from '#renderer/gateway/agent-snippets.ts'
import { curlSnippet, SDKS } from '#renderer/gateway/sdk-snippets.ts'
import { SHELLS } from '#shared/shells.ts'
import { AGENT_IDS, type AgentTarget } from '#shared/agents.ts'
import { geminiJavaScriptCanSend } from '#shared/gemini-model-name.ts'
import { findProgram } from '../../../build/launcher/programs.js'
import { useGateway, workspace } from './gateway.ts'

const ROOT = join(import.meta.dirname, '../../..')
const NAMES = ['models/meta/llama-3.1:8b', `-it's "$(echo 模型)" {a} & 5% more...`]
const UNSENDABLE_TO_GEMINI = String.raw`why? #2 \ %41/../x`
const ALL_NAMES = [...NAMES, UNSENDABLE_TO_GEMINI]

const gateway = await useGateway()
const bin = join(gateway.home, 'bin')
const targetOf = (model: string): AgentTarget => ({ url: gateway.url, token: gateway.token, model })

/** Each reads its agent's settings, and sends a request with the vendor's SDK. `npm test` installs no real agent. */
const STAND_INS = {
  claude: `import Anthropic from '@anthropic-ai/sdk'
    const { ANTHROPIC_BASE_URL: baseURL, ANTHROPIC_AUTH_TOKEN: authToken, ANTHROPIC_MODEL: model } = process.env
    const request = { model, max_tokens: 64, messages: [{ role: 'user', content: 'Hello' }] }
    console.log((await new Anthropic({ baseURL, authToken, apiKey: null }).messages.create(request)).content)`,
  codex: `import OpenAI from 'openai'
    const setting = (key) => JSON.parse(process.argv.find((arg) => arg.startsWith(key + '=')).slice(key.length + 1))
    const provider = (key) => setting('model_providers.' + setting('model_provider') + '.' + key)
    const client = new OpenAI({ baseURL: provider('base_url'), apiKey: process.env[provider('env_key')] })
    console.log((await client.responses.create({ model: setting('model'), input: 'Hello', store: false })).output_text)`,
  gemini: `import { GoogleGenAI } from '@google/genai'
    const { GOOGLE_GEMINI_BASE_URL: baseUrl, GEMINI_API_KEY: apiKey, GEMINI_MODEL: model } = process.env
    const resolved = model === 'pro' ? 'gemini-pro' : model.replace(/^models./, '')
    const client = new GoogleGenAI({ httpOptions: { baseUrl, headers: { 'User-Agent': 'CLI/' + model } }, apiKey })
    console.log((await client.models.generateContent({ model: resolved, contents: 'Hello' })).text)`,
  opencode: `import OpenAI from 'openai'
    const config = JSON.parse(process.env.OPENCODE_CONFIG_CONTENT.replace(/{env:(\\w+)}/g, (_, name) => process.env[name]))
    const [, provider, model] = config.model.match(/(.*?)[/](.*)/)
    const request = { model, messages: [{ role: 'user', content: 'Hello' }] }
    console.log((await new OpenAI(config.provider[provider].options).chat.completions.create(request)).choices[0].message)`,
  qwen: `import OpenAI from 'openai'
    const { OPENAI_BASE_URL: baseURL, OPENAI_API_KEY: apiKey } = process.env
    const request = { model: process.argv.at(-1).replace('--model=', ''), messages: [{ role: 'user', content: 'Hello' }] }
    console.log((await new OpenAI({ baseURL, apiKey }).chat.completions.create(request)).choices[0].message)`,
}

beforeAll(async () => {
  for (const name of [...ALL_NAMES, 'pro']) await gateway.add('openai_chat_completions', { name })
  await mkdir(bin)
  await symlink(join(ROOT, 'node_modules'), join(bin, 'node_modules'), 'junction')
  const programs = { ...STAND_INS, modelbay: `import ${JSON.stringify(join(ROOT, 'build/launcher/modelbay.js'))}` }
  await writeFile(join(bin, 'package.json'), '{ "type": "module" }')
  for (const [name, code] of Object.entries(programs)) {
    await writeFile(join(bin, name), `#!${process.execPath}\n${code}`, { mode: 0o755 })
  }
})

async function run(program: string, ...args: string[]) {
  const env = { ...gateway.app.platform.env, HOME: gateway.home, PATH: bin + delimiter + process.env.PATH }
  return (await promisify(execFile)(program, args, { cwd: bin, env })).stdout
}

async function expectAnswerFrom(name: string, printed: string) {
  expect(printed).toContain(GREETING)
  expect((await gateway.logged())[0]).toMatchObject({ model_name: name, outcome: 'ok' })
}

/** Every tool with every name, but for the name that Gemini's JavaScript cannot send, which gets no snippet. */
function offered<Tool extends string>(tools: Tool[]) {
  const pairs = tools.flatMap((tool) => ALL_NAMES.map((name) => [tool, name] as const))
  return pairs.filter(([tool, name]) => !/gemini/i.test(tool) || name !== UNSENDABLE_TO_GEMINI)
}

const runJavaScript = (code: string) => run(process.execPath, '--input-type=module', '--eval', code)

test.each(offered(['OpenAI', 'Anthropic', 'Gemini']))('%s in JavaScript reaches %s', async (sdk, name) => {
  await expectAnswerFrom(name, await runJavaScript(SDKS[sdk](targetOf(name)).JavaScript))
})

test("a name counts as unsendable only where Gemini's SDK refuses it", async () => {
  expect(ALL_NAMES.filter((name) => !geminiJavaScriptCanSend(name))).toEqual([UNSENDABLE_TO_GEMINI])
  const snippet = SDKS.Gemini(targetOf(UNSENDABLE_TO_GEMINI)).JavaScript
  await expect(runJavaScript(snippet)).rejects.toThrow('Invalid URL path parameter')
})

describe.skipIf(process.platform === 'win32')('in a POSIX shell', () => {
  test.each(ALL_NAMES)('curl reaches %s', async (name) => {
    await expectAnswerFrom(name, await run('sh', '-c', curlSnippet(targetOf(name), SHELLS.POSIX)))
  })

  test.each([...offered(AGENT_IDS), ['gemini', 'pro'] as const])('%s, set up by hand, reaches %s', async (id, name) => {
    await expectAnswerFrom(name, await run('sh', '-c', manualSnippet(id, targetOf(name), SHELLS.POSIX)))
  })

  // Gemini CLI is the one agent that is not given the name as it is.
  test.each(ALL_NAMES)('modelbay run gemini reaches %s', async (model) => {
    await expectAnswerFrom(model, await run('sh', '-c', runSnippet('gemini', { model, workspace }, SHELLS.POSIX)))
  })
})

/** Prints the keyword arguments of every call in a script. */
const READ_ARGUMENTS = `
import ast, json, sys
keywords = [node for node in ast.walk(ast.parse(sys.argv[1])) if isinstance(node, ast.keyword)]
print(json.dumps({node.arg: ast.literal_eval(node.value) for node in keywords}))`

type Arguments = Record<'base_url' | 'api_key' | 'model' | 'contents', string> & { http_options: { base_url: string } }

/** The request that each Python SDK makes of those arguments. */
const PYTHON_REQUESTS = {
  OpenAI: ({ base_url, api_key, ...body }: Arguments) => ({
    url: `${base_url}/chat/completions`,
    headers: { authorization: `Bearer ${api_key}` },
    body,
  }),
  Anthropic: ({ base_url, api_key, ...body }: Arguments) => ({
    url: `${base_url}/v1/messages`,
    headers: { 'x-api-key': api_key, 'anthropic-version': '2023-06-01' },
    body,
  }),
  Gemini({ http_options, api_key, model, contents }: Arguments) {
    if (/\.\.|[?&]/.test(model)) throw new Error('The SDK refuses this model.')
    const resource = /^(?:models|tunedModels)\//.test(model) ? model : `models/${model}`
    return {
      url: `${http_options.base_url}/v1beta/${resource}:generateContent`,
      headers: { 'x-goog-api-key': api_key },
      body: { contents: [{ role: 'user', parts: [{ text: contents }] }] },
    }
  },
}

describe.skipIf(!findProgram('python3'))('read by Python, and sent as its SDK would', () => {
  describe.each(['OpenAI', 'Anthropic', 'Gemini'] as const)('%s', (sdk) => {
    test.each(ALL_NAMES)('reaches %s', async (name) => {
      const given = JSON.parse(await run('python3', '-c', READ_ARGUMENTS, SDKS[sdk](targetOf(name)).Python))
      const { url, headers, body } = PYTHON_REQUESTS[sdk](given)
      const request = { method: 'POST', headers: { ...headers, 'content-type': 'application/json' } }
      await expectAnswerFrom(name, await (await fetch(url, { ...request, body: JSON.stringify(body) })).text())
    })
  })
})
