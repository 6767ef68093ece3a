// node build/release/live-smoke.ts REPORT_FILE
// For each vendor it reads LIVE_<VENDOR>_KEY, LIVE_<VENDOR>_MODEL and, optionally, LIVE_<VENDOR>_BASE_URL.
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { makeScratch } from '#e2e/support/scratch.ts'
import { StepFailed } from '../launcher/steps.js'
import { demand, gate } from './gate.ts'
import { Modelbay } from './modelbay.ts'

const BIN = join(import.meta.dirname, '../launcher/modelbay.js')

const TARGETS = [
  { vendor: 'ANTHROPIC', protocol: 'anthropic_messages', base_url: 'https://api.anthropic.com' },
  { vendor: 'OPENAI', protocol: 'openai_chat_completions', base_url: 'https://api.openai.com/v1' },
  { vendor: 'OPENAI', protocol: 'openai_responses', base_url: 'https://api.openai.com/v1' },
  { vendor: 'GEMINI', protocol: 'gemini_generate_content', base_url: 'https://generativelanguage.googleapis.com' },
]

interface Outcome {
  protocol: string
  model: string | null
  status: 'passed' | 'failed' | 'skipped'
}

const setting = (vendor: string, name: string): string | undefined => process.env[`LIVE_${vendor}_${name}`]?.trim()

async function smoke({ vendor, protocol, base_url }: (typeof TARGETS)[number]): Promise<Outcome> {
  const [key, model] = [setting(vendor, 'KEY'), setting(vendor, 'MODEL')]
  if (!key) return { protocol, model: null, status: 'skipped' }
  demand(model, `LIVE_${vendor}_MODEL is not set.`)
  await using scratch = await makeScratch()
  try {
    const endpoint = { protocol, base_url: setting(vendor, 'BASE_URL') || base_url, model, key }
    await new Modelbay([process.execPath, BIN], scratch).addAndVerify(protocol, endpoint)
    return { protocol, model, status: 'passed' }
  } catch (error) {
    if (!(error instanceof StepFailed)) throw error
    console.error(error.message.replaceAll(key, '[hidden]'))
    return { protocol, model, status: 'failed' }
  }
}

await gate(async () => {
  const [file] = process.argv.slice(2)
  demand(file, 'Name a file for the report.')
  demand(setting('ANTHROPIC', 'KEY'), 'LIVE_ANTHROPIC_KEY is not set, and no release goes out without it.')
  const results: Outcome[] = []
  for (const target of TARGETS) results.push(await smoke(target))
  await writeFile(file, `${JSON.stringify({ date: new Date().toISOString(), results }, null, 2)}\n`)
  const summary = results.map(({ protocol, model, status }) => `${protocol} (${model ?? 'no key'}): ${status}`)
  demand(
    results.every(({ status }) => status !== 'failed'),
    summary.join('\n'),
  )
  return summary.join('\n')
})
