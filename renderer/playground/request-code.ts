import { TOKEN_VARIABLE } from '#shared/agents.ts'
import { curlCommand } from '#shared/curl.ts'
import type { JsonObject } from '#shared/json.ts'
import type { ShellName } from '#shared/shells.ts'

/** Each writes code that sends a Chat Completions body to the gateway at `url`, with a token from the environment. */
export const REQUEST_CODE = {
  curl: (url, body) => curl(url, body, 'POSIX'),
  'curl (PowerShell)': (url, body) => curl(url, body, 'PowerShell'),
  Python: (url, body) => `import os
from openai import OpenAI

client = OpenAI(base_url="${url}/v1", api_key=os.environ["${TOKEN_VARIABLE}"])
reply = client.chat.completions.create(
${keywordArguments(body)})
print(reply.choices[0].message.${body.tools ? 'to_json()' : 'content'})`,
  JavaScript: (url, body) => `import OpenAI from "openai"

// Without a key of its own, the SDK would send the one in OPENAI_API_KEY.
const client = new OpenAI({ baseURL: "${url}/v1", apiKey: process.env.${TOKEN_VARIABLE} ?? "" })
const reply = await client.chat.completions.create(${JSON.stringify(body, null, 2)})
console.log(reply.choices[0].message${body.tools ? '' : '.content'})`,
} satisfies Record<string, (url: string, body: JsonObject) => string>

export type CodeLanguage = keyof typeof REQUEST_CODE

function curl(url: string, body: JsonObject, shell: ShellName): string {
  const request = {
    url: `${url}/v1/chat/completions`,
    headers: { authorization: '', 'content-type': 'application/json' },
    body: { text: JSON.stringify(body), is_cut: false },
  }
  return curlCommand(request, TOKEN_VARIABLE, shell) ?? ''
}

const PYTHON_WORDS: Record<string, string> = { true: 'True', false: 'False', null: 'None' }

/** Indented JSON is Python, except for `true`, `false` and `null`. Inside a string, those never end a line. */
function keywordArguments(body: JsonObject): string {
  return Object.entries(body)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `    ${name}=${JSON.stringify(value, null, 4).replaceAll('\n', '\n    ')},\n`)
    .join('')
    .replaceAll(/(?:true|false|null)(?=,?\n)/g, (word) => PYTHON_WORDS[word] ?? word)
}
