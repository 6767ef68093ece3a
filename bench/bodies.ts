// The gateway's memory while clients send more than its body budget admits to a slow endpoint. Linux only.
import assert from 'node:assert/strict'
import { makeScratch } from '#e2e/support/scratch.ts'
import { startEndpoint } from './harness/endpoint.ts'
import { CONTENDERS } from './harness/gateway/contenders.ts'
import { SAME, TO_MESSAGES, WORKLOADS } from './harness/gateway/workloads.ts'
import type { Row } from './harness/measure.ts'

const MIB = 2 ** 20
const MODEL = 'wait-1000'
const WAVES = 3

// One character beyond Latin-1 makes V8 keep two bytes for each of the others.
const prose = (bytes: number): object[] => [{ role: 'user', content: `’${'a'.repeat(bytes)}` }]
const turns = (count: number): object[] =>
  Array.from({ length: count }, (_, at) => ({ role: at % 2 ? 'assistant' : 'user', content: '’' }))

const LOADS = [
  { shape: '31 MiB of text', clients: 8, fields: { messages: prose(31 * MIB) } },
  { shape: '6 MiB of text', clients: 32, fields: { messages: prose(6 * MIB) } },
  { shape: '300 KB of text', clients: 256, fields: { messages: prose(300_000) } },
  { shape: '100,001 turns', clients: 32, fields: { messages: turns(100_001) } },
  { shape: '900,000 empty objects', clients: 8, fields: { messages: prose(1), x: Array(900_000).fill({}) } },
]

export default async function bodies(): Promise<Row[]> {
  if (process.platform !== 'linux') return []
  using endpoint = await startEndpoint()
  const rows: Row[] = []
  for (const { shape, clients, fields } of LOADS) {
    await using scratch = await makeScratch()
    const workloads = [{ ...WORKLOADS.small, model: MODEL, directions: [SAME, TO_MESSAGES] }]
    await using gateway = await CONTENDERS.modelbay({
      endpoint: endpoint.origin,
      workloads,
      env: scratch.env,
      node_flags: [],
    })
    const statuses: number[] = []
    for (const direction of Array.from({ length: WAVES }, () => [SAME, TO_MESSAGES]).flat()) {
      const { origin, model, headers } = gateway.address(direction, MODEL)
      const body = new Blob([JSON.stringify({ model, ...fields })])
      const send = async (): Promise<number> => {
        const response = await fetch(origin + direction.client.path, { method: 'POST', headers, body })
        await response.text()
        return response.status
      }
      const wave = await Promise.all(Array.from({ length: clients }, send))
      assert.ok(
        wave.includes(200) && wave.every((status) => status === 200 || status === 429),
        `Answered ${wave.join()}`,
      )
      statuses.push(...wave)
    }
    rows.push({
      work: `Gateway, peak memory under ${clients} bodies of ${shape}`,
      measured: gateway.peakMemoryMb(),
      target: 1000,
      unit: 'MB',
      note: `${statuses.filter((status) => status === 429).length} of ${statuses.length} got 429`,
    })
  }
  return rows
}
