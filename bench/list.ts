import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { makeScratch } from '#e2e/support/scratch.ts'
import manifest from '#package' with { type: 'json' }
import { elapsedMs, interleave, median, type Row } from './harness/measure.ts'

const MODELS = 10
const ENDPOINT = '--protocol openai_chat_completions --base-url http://127.0.0.1/v1 --model m --no-key'.split(' ')

export default async function list(): Promise<Row[]> {
  await using scratch = await makeScratch()
  const node = (...args: string[]): Promise<unknown> =>
    promisify(execFile)(process.execPath, args, { env: scratch.env })
  for (let nth = 0; nth < MODELS; nth++) await node(manifest.bin.modelbay, 'add', `model-${nth}`, ...ENDPOINT)

  const samples = await interleave({
    bare: () => elapsedMs(() => node('-e', '0')),
    list: () => elapsedMs(() => node(manifest.bin.modelbay, 'list')),
  })
  const [bare, measured] = [median(samples.bare), median(samples.list)]
  const note = `${(measured / bare).toFixed(1)} × a bare Node start of ${bare.toFixed(0)} ms`
  return [{ work: `modelbay list, ${MODELS} models`, measured, target: 2 * bare, unit: 'ms', note }]
}
