import { mkdir, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { startContractServer } from './contract-server/index.ts'
import type { Scratch } from './scratch.ts'

export const RELAY_KEY = 'relay-key-0123456789-1111'
export const VARIABLE_KEY = 'variable-key-0123456789-2222'

export async function writeInHome({ env }: Pick<Scratch, 'env'>, file: string, text: string): Promise<void> {
  const path = join(env.HOME, file)
  await mkdir(dirname(path), { recursive: true })
  await writeFile(path, text)
}

/** Somebody's existing set-up: Claude Code on a relay, a key variable for another, and Ollama. */
export async function setUpMachine(scratch: Pick<Scratch, 'env'>) {
  const relay = await startContractServer({ key: RELAY_KEY })
  const other = await startContractServer({ key: VARIABLE_KEY })
  const local = await startContractServer({ key: null })
  const env = {
    ANTHROPIC_BASE_URL: relay.baseUrl('anthropic_messages'),
    ANTHROPIC_API_KEY: RELAY_KEY,
    ANTHROPIC_MODEL: 'big',
    ANTHROPIC_DEFAULT_HAIKU_MODEL: 'quick',
  }
  await writeInHome(scratch, '.claude/settings.json', JSON.stringify({ env }))
  const variables = {
    OPENAI_API_KEY: VARIABLE_KEY,
    OPENAI_BASE_URL: other.baseUrl('openai_chat_completions'),
    MODELBAY_LOCAL_PORTS: `ollama=${new URL(local.origin).port}`,
  }
  async function close(): Promise<void> {
    await Promise.all([relay, other, local].map((server) => server.close()))
  }
  return { relay, other, local, variables, close, [Symbol.asyncDispose]: close }
}
