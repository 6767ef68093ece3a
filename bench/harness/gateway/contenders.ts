import assert from 'node:assert/strict'
import { type ChildProcess, execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { type AddressInfo, connect, createServer } from 'node:net'
import { networkInterfaces } from 'node:os'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import manifest from '#package' with { type: 'json' }
import { installPeer } from '../peers.ts'
import { CHAT, type Wire } from './wires.ts'
import { type Direction, SAME, TO_CHAT, TO_MESSAGES, type Workload } from './workloads.ts'

export const KEY = 'bench-key'
const START_LIMIT_MS = 30_000
const PRICE = ['--price', 'input=3,output=15,cache_read=0.3,cache_write=3.75']
const BUDGET = ['--budget', '1000000']

/** Where a request goes, and what it says there to reach one of the endpoint's models. */
export interface Address {
  origin: string
  model: string
  headers: Record<string, string>
}

interface Server extends AsyncDisposable {
  origin: string
  /** The CPU time of all its threads since the last lap, so work put off until after a turn is counted too. */
  lapCpuMs: () => number
  /** The most that it has had resident. */
  peakMemoryMb: () => number
}

export interface Contender extends Server {
  directions: Direction[]
  address: (direction: Direction, model: string) => Address
}

export interface Setting {
  endpoint: string
  workloads: Workload[]
  env: Record<string, string>
  node_flags: string[]
  /** Modelbay's models have no price, and its token no budget. */
  unmetered?: boolean
}

// schedstat counts nanoseconds, where stat counts hundredths of a second.
function cpuMsOf({ pid }: ChildProcess): number {
  const threads = readdirSync(`/proc/${pid}/task`)
  return threads.reduce(
    (sum, id) => sum + Number.parseInt(readFileSync(`/proc/${pid}/task/${id}/schedstat`, 'utf8')) / 1e6,
    0,
  )
}

async function freePort(): Promise<number> {
  await using server = createServer()
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return (server.address() as AddressInfo).port
}

function accepts(port: number): Promise<boolean> {
  const socket = connect(port, '127.0.0.1')
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy())
}

async function startServer(
  name: string,
  args: (port: number) => string[],
  options: { cwd?: string; env: Record<string, string> },
): Promise<Server> {
  const port = await freePort()
  const child = spawn(process.execPath, args(port), { ...options, stdio: ['ignore', 'pipe', 'inherit'] })
  const printed = text(child.stdout)
  const closed = once(child, 'close')
  // A signal that can be caught, and a wait, let a profiler write its file.
  const stop = async (): Promise<void> => {
    child.kill('SIGTERM')
    await closed
  }
  const deadline = performance.now() + START_LIMIT_MS
  while (!(await accepts(port))) {
    if (child.exitCode !== null || performance.now() > deadline) {
      await stop()
      throw new Error(`${name} did not start: ${await printed}`)
    }
    await sleep(50)
  }
  let counted = 0
  const lapCpuMs = (): number => {
    const before = counted
    counted = cpuMsOf(child)
    return counted - before
  }
  const peakMemoryMb = (): number =>
    (Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1]) * 1024) / 1e6
  return { origin: `http://127.0.0.1:${port}`, lapCpuMs, peakMemoryMb, [Symbol.asyncDispose]: stop }
}

async function modelbay({ endpoint, workloads, env, node_flags, unmetered }: Setting): Promise<Contender> {
  const run = (args: string[], input = ''): string =>
    execFileSync(process.execPath, [manifest.bin.modelbay, ...args, '--json'], { env, input, encoding: 'utf8' })
  const { token } = JSON.parse(run(['token', 'create', 'bench', ...(unmetered ? [] : BUDGET)])) as { token: string }
  const nameOf = (upstream: Wire, model: string): string => `${upstream.label}-${model}`
  const models = new Map(
    workloads.flatMap(({ model, directions }) =>
      directions.map(({ upstream }) => [nameOf(upstream, model), { model, upstream }]),
    ),
  )
  for (const [name, { model, upstream }] of models) {
    const url = endpoint + upstream.base_path
    run(['add', name, '--protocol', upstream.protocol, '--base-url', url, '--model', model, '--key-stdin'], KEY)
    if (!unmetered) run(['edit', name, ...PRICE])
    run(['verify', name])
    run(['enable', name])
  }
  const serve = [...node_flags, manifest.bin.modelbay, 'serve', '--json', '--port', '0']
  const server = await startServer('Modelbay', (port) => [...serve, '--gateway-port', String(port)], { env })
  return {
    ...server,
    directions: [SAME, TO_CHAT, TO_MESSAGES],
    address: ({ client, upstream }, model) => ({
      origin: server.origin,
      model: nameOf(upstream, model),
      headers: client.headers(token),
    }),
  }
}

async function llms({ endpoint, workloads }: Setting): Promise<Contender> {
  const models = workloads.map(({ model }) => model)
  const providers = [{ name: 'bench', api_base_url: endpoint + CHAT.path, api_key: KEY, models }]
  const script = `new (require('@musistudio/llms').default)(JSON.parse(process.argv[1])).start()`
  const server = await startServer(
    'llms',
    (PORT) => ['-e', script, JSON.stringify({ logger: false, initialConfig: { HOST: '127.0.0.1', PORT, providers } })],
    { cwd: installPeer('llms'), env: {} },
  )
  return {
    ...server,
    directions: [SAME, TO_CHAT],
    address: ({ client }, model) => ({ origin: server.origin, model: `bench,${model}`, headers: client.headers(KEY) }),
  }
}

async function portkey({ endpoint }: Setting): Promise<Contender> {
  assert.deepEqual(Object.keys(networkInterfaces()), ['lo'], 'Portkey may start only where loopback is all there is.')
  const server = await startServer(
    'Portkey',
    (port) => ['node_modules/@portkey-ai/gateway/build/start-server.js', `--port=${port}`, '--headless'],
    { cwd: installPeer('portkey'), env: {} },
  )
  return {
    ...server,
    directions: [SAME, TO_MESSAGES],
    address: ({ client, upstream }, model) => ({
      origin: server.origin,
      model,
      headers: {
        ...client.headers(KEY),
        'x-portkey-provider': upstream === CHAT ? 'openai' : 'anthropic',
        'x-portkey-custom-host': `${endpoint}/v1`,
      },
    }),
  }
}

export const CONTENDERS = { modelbay, llms, portkey }
