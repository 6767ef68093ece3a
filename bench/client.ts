import assert from 'node:assert/strict'
import { PROTOCOL_IDS } from '#e2e/support/contract-server/index.ts'
import { openTestApp } from '#e2e/support/index.ts'
import { sdkStreams } from '#main/hosts/smoke/sdk-streams.ts'
import { protocolOf } from '#main/protocols/table.ts'
import { userMessage } from '#shared/neutral.ts'
import { aiStreams } from './harness/ai-streams.ts'
import { DELTA, startEndpoint } from './harness/endpoint.ts'
import { cpuMs, interleave, median, type Row } from './harness/measure.ts'

const DELTAS = 500
const RUNS = 10
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 9)

function checked(deltas: number, read: () => Promise<string>): () => Promise<number> {
  const expected = DELTA.repeat(deltas)
  return () => cpuMs(RUNS, async () => assert.equal(await read(), expected))
}

export default async function client(): Promise<Row[]> {
  using endpoint = await startEndpoint()
  await using core = await openTestApp()
  const sdks = sdkStreams(endpoint.origin, 'bench-key', `deltas-${DELTAS}`)
  const ais = aiStreams(endpoint.origin, `deltas-${DELTAS}`)
  const rows: Row[] = []
  for (const api_protocol of PROTOCOL_IDS) {
    const { label, base_version = '' } = protocolOf(api_protocol)
    const ours = async (deltas: number): Promise<() => Promise<number>> => {
      const model = `deltas-${deltas}`
      const base_url = endpoint.origin + base_version
      const { id } = await core.addInService({
        name: `${label} ${model}`,
        api_protocol,
        base_url,
        model,
        keys: ['bench-key'],
      })
      return checked(deltas, async () => {
        let text = ''
        await core.app.client.streamText(
          { workspace: 'default', model: { id } },
          { messages: [userMessage('Hi')] },
          {
            onEvent: (event) => (text += event.type === 'block_delta' ? event.delta : ''),
          },
        )
        return text
      })
    }
    const samples = await interleave(
      {
        ours: await ours(DELTAS),
        sdk: checked(DELTAS, sdks[api_protocol]),
        ai: checked(DELTAS, ais[api_protocol]),
        long: await ours(10 * DELTAS),
      },
      ROUNDS,
    )
    const [measured, sdk, ai, long] = [
      median(samples.ours),
      median(samples.sdk),
      median(samples.ai),
      median(samples.long),
    ]
    rows.push(
      {
        work: `Client CPU, ${DELTAS} deltas, ${label}`,
        measured,
        target: sdk,
        unit: 'ms',
        note: `${(measured / sdk).toFixed(2)} × the SDK's iterator`,
      },
      {
        work: '  against the ai package',
        measured,
        target: ai / 5,
        unit: 'ms',
        note: `${(measured / ai).toFixed(2)} × its ${ai.toFixed(1)} ms`,
      },
      { work: '  ten times as long', measured: long / measured, target: 11, unit: '×' },
    )
  }
  return rows
}
