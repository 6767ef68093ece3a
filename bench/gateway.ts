// The built gateway against two Node gateways, llms and Portkey. Linux only, since CPU time is read from /proc.
// Modelbay runs with a price and a budget, and the row `small` also measures what those add.
//
//   BENCH_ROWS         some of small, small-translated, agent, session, deltas-translated, deltas, first-token (with commas)
//   BENCH_CONTENDERS   some of modelbay, llms, portkey (with commas); without a peer there is no target
//   BENCH_ROUNDS       turns that each contender takes at each row, after the warm-up (7)
//   BENCH_TURN_MS      the length of a turn (250)
//   BENCH_NODE_FLAGS   Node's flags for Modelbay's process, such as "--cpu-prof --cpu-prof-dir=/tmp/profiles"
//
// The peers are installed once, into ~/.cache/modelbay-bench. Portkey listens on every interface, so the measurement
// runs in a network namespace that has only loopback, and leaves Portkey out where no such namespace can be made.
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import type { Plan } from './harness/gateway/measurement.ts'
import { WORKLOADS } from './harness/gateway/workloads.ts'
import { countFrom, type Row } from './harness/measure.ts'
import { installPeer } from './harness/peers.ts'

const MEASUREMENT = fileURLToPath(new URL('harness/gateway/measurement.ts', import.meta.url))
const UNSHARE_ARGS = [process.getuid?.() === 0 ? '-n' : '-rn', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh']

function chosen<Name extends string>(variable: string, known: Name[]): Name[] {
  const asked = process.env[variable]?.split(',') ?? known
  if (asked.some((name) => !known.includes(name as Name))) throw new Error(`${variable} takes ${known.join(', ')}.`)
  return known.filter((name) => asked.includes(name))
}

export default async function gateway(): Promise<Row[]> {
  if (process.platform !== 'linux') {
    console.error('The gateway is not measured: its benchmark needs Linux.')
    return []
  }
  const isolated = spawnSync('unshare', [...UNSHARE_ARGS, 'true']).status === 0
  const asked = chosen('BENCH_CONTENDERS', ['modelbay', 'llms', 'portkey'])
  const contenders = asked.filter((name) => isolated || name !== 'portkey')
  const caveat = contenders.length < asked.length ? 'Portkey left out: no network namespace' : undefined
  const plan: Plan = {
    contenders,
    workloads: chosen('BENCH_ROWS', Object.keys(WORKLOADS) as Plan['workloads']),
    rounds: countFrom('BENCH_ROUNDS', 7),
    turn_ms: countFrom('BENCH_TURN_MS', 250),
    node_flags: process.env.BENCH_NODE_FLAGS?.match(/\S+/g) ?? [],
    caveat,
  }
  // The registry cannot be reached from inside the namespace.
  for (const name of contenders) if (name !== 'modelbay') installPeer(name)

  const [command, ...args] = isolated ? ['unshare', ...UNSHARE_ARGS, process.execPath] : [process.execPath]
  const child = spawn(command, [...args, MEASUREMENT, JSON.stringify(plan)], {
    stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
    serialization: 'advanced',
  })
  const rows: Row[] = []
  child.on('message', (row) => rows.push(row as Row))
  await once(child, 'close')
  if (child.exitCode !== 0) throw new Error('The measurement of the gateway failed.')
  return rows
}
