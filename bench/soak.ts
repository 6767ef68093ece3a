// Mixed traffic through the built `serve`, with hang-ups, cut streams and edits. SOAK_REQUESTS sets how much.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { Agent, type IncomingMessage, request } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import {
  type ContractServer,
  PROTOCOL_IDS,
  type Scripted,
  startContractServer,
} from '#e2e/support/contract-server/index.ts'
import { FAILED_END, NORMAL_END, PAIRS, question } from '#e2e/integration/gateway/wire.ts'
import { modelAt, openTestApp, type TestApp } from '#e2e/support/index.ts'
import manifest from '#package' with { type: 'json' }
import type { Outcome } from '#shared/activity.ts'
import { DEFAULT_WORKSPACE as workspace } from '#shared/models.ts'
import { median, type Row } from './harness/measure.ts'

const REQUESTS = Number(process.env.SOAK_REQUESTS ?? 100_000)
const CONNECTIONS = 32
const HEAP_MB = 128
const MEMORY_SAMPLES = 40
const EDIT_EVERY_MS = 200
const STUCK_AFTER_MS = 30_000
/** Longer than an idle connection to an endpoint is kept. */
const SETTLE_MS = 90_000

const answer = { text: ['Early', ...Array<string>(20).fill(' word')] }
const call = { id: 'call_0', name: 'weather', input: { city: 'Oslo' } }

/** The prompt names the kind, and the endpoint plays its part. */
const KINDS = {
  whole: { outcome: 'ok', reply: { answer } },
  stream: { outcome: 'ok', reply: { answer } },
  tool: { outcome: 'ok', reply: { answer: { reasoning: 'A tool knows this.', tool_calls: [call] } } },
  hang_up: { outcome: 'cancelled', reply: { answer, after: 'Early', end: 'hang' } },
  cut: { outcome: 'failed', reply: { answer, after: 'Early', end: 'cut' } },
  refused: { outcome: 'failed', reply: { error: { status: 400 } } },
} satisfies Record<string, { outcome: Outcome; reply: Scripted }>
type Kind = keyof typeof KINDS

/** Eleven, so that over the 16 pairs each kind meets each pair. */
const MIX = 'whole stream tool whole stream hang_up whole stream cut stream refused'.split(' ') as Kind[]

const inTurn = <Item>(items: readonly Item[], nth: number): Item => items[nth % items.length] as Item

interface GatewayAccess {
  url: string
  token: string
  agent: Agent
}

/** Whether the request ended as its kind should. */
async function sendRequest({ url, token, agent }: GatewayAccess, nth: number, kind: Kind): Promise<boolean> {
  const [from, to] = inTurn(PAIRS, nth)
  const { path, body } = question(from, nth % 7 === 0 ? 'default' : to, {
    stream: kind !== 'whole',
    prompt: `soak:${kind}`,
  })
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' }
  const asked = request(url + path, { method: 'POST', headers, agent, timeout: STUCK_AFTER_MS })
  asked.on('timeout', () => asked.destroy()).end(JSON.stringify(body))
  const [response] = (await once(asked, 'response')) as [IncomingMessage]
  if (kind === 'hang_up') {
    for await (const chunk of response) if (String(chunk).includes('Early')) return true
    return false
  }
  // A stream that fails may end in a broken connection, after its error.
  let said = ''
  response.on('data', (chunk) => (said += chunk)).on('error', () => {})
  await new Promise((resolve) => response.once('close', resolve))
  if (kind === 'refused') return response.statusCode === 400
  if (kind === 'cut') return FAILED_END[from].test(said) && !NORMAL_END[from].test(said)
  return response.statusCode === 200 && (kind === 'whole' ? said.includes('Early') : NORMAL_END[from].test(said))
}

/** Answers by kind, and gives the endpoint's sockets that are still open. */
function playKinds(server: ContractServer): Set<Promise<void>> {
  const open = new Set<Promise<void>>()
  server.respond(({ body, closed }) => {
    server.requests.length = 0
    if (!open.has(closed)) void closed.then(() => open.delete(closed))
    open.add(closed)
    return KINDS[/soak:(\w+)/.exec(JSON.stringify(body))?.[1] as Kind].reply
  })
  return open
}

/** Changes from another process that leave every model in service. */
async function keepEditing({ app }: TestApp, signal: AbortSignal): Promise<void> {
  for (let edit = 0; !signal.aborted; edit++) {
    const model = { name: inTurn(PROTOCOL_IDS, edit) }
    await app.models.edit(workspace, model, { temperature: (edit % 9) / 10 })
    await app.models.makeDefault(workspace, model)
    await sleep(EDIT_EVERY_MS)
  }
}

function residentMb(pid: number | undefined): number {
  return (Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)], { encoding: 'utf8' })) * 1024) / 1e6
}

export default async function soak(): Promise<Row[]> {
  await using server = await startContractServer()
  await using core = await openTestApp()
  for (const protocol of PROTOCOL_IDS) await core.addInService(modelAt(server, protocol))
  const { token } = await core.app.tokens.create(workspace, { name: 'soak' })
  const open = playKinds(server)

  // With room to spare, the heap grows for want of collection. Under this cap, a leak of a kilobyte a request is fatal.
  const command = [`--max-old-space-size=${HEAP_MB}`, manifest.bin.modelbay, 'serve', '--gateway-port', '0', '--json']
  const child = spawn(process.execPath, command, { env: core.env, stdio: ['ignore', 'pipe', 'inherit'] })
  const closed = once(child, 'close')
  const agent = new Agent({ keepAlive: true })
  const done = new AbortController()
  const sent = { ok: 0, failed: 0, cancelled: 0 }
  const memory: number[] = []
  let [next, wrong, leftOpen] = [0, 0, 0]
  try {
    const [line] = await Promise.race<Promise<unknown[]>[]>([once(child.stdout, 'data'), closed])
    const { gateway_url: url } = JSON.parse(String(line)) as { gateway_url: string }
    async function connection(): Promise<void> {
      for (let nth = next++; nth < REQUESTS; nth = next++) {
        if (nth % Math.ceil(REQUESTS / MEMORY_SAMPLES) === 0) memory.push(residentMb(child.pid))
        const kind = inTurn(MIX, nth)
        sent[KINDS[kind].outcome]++
        if (!(await sendRequest({ url, token, agent }, nth, kind).catch(() => false))) wrong++
      }
    }
    const traffic = Promise.all(Array.from({ length: CONNECTIONS }, connection)).finally(() => done.abort())
    await Promise.all([traffic, keepEditing(core, done.signal)])
    for (const deadline = Date.now() + SETTLE_MS; open.size > 0 && Date.now() < deadline;) await sleep(100)
    leftOpen = open.size
  } finally {
    agent.destroy()
    child.kill()
    await closed
  }

  const { totals } = await core.app.activity.overview({ workspace, period_ms: 86_400_000, token: 'soak' })
  const gaps = [
    totals.calls - REQUESTS,
    totals.requests - REQUESTS,
    totals.failed - sent.failed,
    totals.cancelled - sent.cancelled,
  ]
  // The first half lets the heap and the bounded caches reach their size.
  const [before, after] = [
    memory.slice(memory.length / 2, memory.length * 0.75),
    memory.slice(memory.length * 0.75),
  ].map(median) as [number, number]
  return [
    { work: `Soak of ${REQUESTS}, wrong endings`, measured: wrong, target: 0, unit: 'requests' },
    {
      work: 'Soak, memory growth in the last quarter',
      measured: (after / before - 1) * 100,
      target: 10,
      unit: '%',
      note: `${Math.round(before)} MB, then ${Math.round(after)} MB`,
    },
    { work: 'Soak, resident memory in the last quarter', measured: after, target: 150, unit: 'MB' },
    { work: 'Soak, left open to the endpoint', measured: leftOpen, target: 0, unit: 'sockets' },
    {
      work: 'Soak, error in the log',
      measured: Math.max(...gaps.map(Math.abs)),
      target: 0,
      unit: 'calls',
      note: `${totals.calls} calls, ${totals.failed} failed, ${totals.cancelled} cancelled`,
    },
  ]
}
