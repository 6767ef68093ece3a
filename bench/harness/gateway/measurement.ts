// The process that bench/gateway.ts starts inside the network namespace. It sends each row to its parent.
import { makeScratch } from '#e2e/support/scratch.ts'
import { startEndpoint } from '../endpoint.ts'
import { interleave, median, type Row } from '../measure.ts'
import { type Caller, CONNECTIONS, openCaller } from './caller.ts'
import { type Contender, CONTENDERS, KEY, type Setting } from './contenders.ts'
import { type Direction, SAME, type Workload, WORKLOADS } from './workloads.ts'

type Name = keyof typeof CONTENDERS

export interface Plan {
  contenders: Name[]
  workloads: (keyof typeof WORKLOADS)[]
  rounds: number
  turn_ms: number
  node_flags: string[]
  caveat?: string
}

/** One contender in one direction. */
interface Lane {
  name: Name
  direction: Direction
  turn: () => Promise<number>
}

const WARM_UP_TURNS = 12

const plan = JSON.parse(process.argv[2] ?? '') as Plan
const labelOf = ({ name, direction: { client, upstream } }: Omit<Lane, 'turn'>): string =>
  client === upstream ? name : `${name} ${client.label}→${upstream.label}`

async function repeatFor<Result>(ms: number, work: () => Promise<Result>): Promise<Result[]> {
  const end = performance.now() + ms
  const results: Result[] = []
  do results.push(await work())
  while (performance.now() < end)
  return results
}

async function load({ call }: Caller, ms: number): Promise<number> {
  return (await Promise.all(Array.from({ length: CONNECTIONS }, () => repeatFor(ms, call)))).flat().length
}

async function cpuPerRequest(caller: Caller, contender: Contender): Promise<number> {
  const requests = await load(caller, plan.turn_ms)
  return contender.lapCpuMs() / requests
}

async function addedFirstToken(caller: Caller, direct: Caller): Promise<number> {
  return median(await repeatFor(plan.turn_ms, async () => (await caller.call()) - (await direct.call())))
}

/** Modelbay's slower direction stands against the fastest peer. */
function rowOf({ work, share }: Workload, figures: (Lane & { ms: number })[]): Row {
  const ours = figures.filter(({ name }) => name === 'modelbay')
  const peers = figures.filter(({ name }) => name !== 'modelbay')
  const measured = ours.length > 0 ? Math.max(...ours.map(({ ms }) => ms)) : Number.NaN
  const notes = [
    ...peers.map((peer) => `${(measured / peer.ms).toFixed(2)} × ${labelOf(peer)} (${peer.ms.toPrecision(3)})`),
    ...(ours.length > 1 ? ours.map((lane) => `${labelOf(lane)} ${lane.ms.toPrecision(3)}`) : []),
    ...(plan.caveat ? [plan.caveat] : []),
  ]
  const target = peers.length > 0 ? share * Math.min(...peers.map(({ ms }) => ms)) : undefined
  return { work, measured, target, unit: 'ms', note: notes.join('; ') }
}

async function measure(workload: Workload, contenders: Map<Name, Contender>, endpoint: string): Promise<Row> {
  await using callers = new AsyncDisposableStack()
  const { model, metric, directions } = workload
  const conversations = workload.conversations()
  const lanes: Lane[] = []
  for (const direction of directions) {
    const { client, upstream } = direction
    const straight = { origin: endpoint, model, headers: upstream.headers(KEY) }
    const direct = callers.use(openCaller('The endpoint', upstream, straight, workload, conversations))
    for (const [name, contender] of contenders) {
      if (!contender.directions.includes(direction)) continue
      const address = contender.address(direction, model)
      const caller = callers.use(openCaller(labelOf({ name, direction }), client, address, workload, conversations))
      await caller.checkDelivery(endpoint)
      await load(caller, WARM_UP_TURNS * plan.turn_ms)
      const turn = (): Promise<number> =>
        metric === 'cpu' ? cpuPerRequest(caller, contender) : addedFirstToken(caller, direct)
      lanes.push({ name, direction, turn })
    }
  }
  const samples = await interleave(Object.fromEntries(lanes.map((lane) => [labelOf(lane), lane.turn])), plan.rounds)
  return rowOf(
    workload,
    lanes.map((lane) => ({ ...lane, ms: median(samples[labelOf(lane)] ?? []) })),
  )
}

/**
 * Measured on the small request, where the share is largest. The two processes are loaded at the same time, since the
 * machine varies more from one turn to the next than they differ.
 */
async function measureMetering(setting: Setting): Promise<Row> {
  await using opened = new AsyncDisposableStack()
  const workload = WORKLOADS.small
  const conversations = workload.conversations()
  // Both start afresh, since a process that has served other workloads is compiled differently.
  async function turnOf(unmetered: boolean): Promise<() => Promise<number>> {
    const { env } = opened.use(await makeScratch())
    const contender = opened.use(await CONTENDERS.modelbay({ ...setting, workloads: [workload], env, unmetered }))
    const address = contender.address(SAME, workload.model)
    const caller = opened.use(openCaller('Modelbay', SAME.client, address, workload, conversations))
    await load(caller, 2 * WARM_UP_TURNS * plan.turn_ms)
    return () => cpuPerRequest(caller, contender)
  }
  const turns = [await turnOf(false), await turnOf(true)]
  const both = (): Promise<number[]> => Promise.all(turns.map((turn) => turn()))
  const { pairs } = await interleave({ pairs: both }, 10 * plan.rounds)
  const figure = (of: (on: number, off: number) => number): number =>
    median(pairs.map(([on = Number.NaN, off = Number.NaN]) => of(on, off)))
  return {
    work: 'Gateway CPU that a price and a budget add, small request',
    measured: figure((on, off) => 100 * (on / off - 1)),
    target: 5,
    unit: '%',
    note: `${figure((on) => on).toPrecision(3)} ms against ${figure((_, off) => off).toPrecision(3)}`,
  }
}

{
  using endpoint = await startEndpoint()
  await using scratch = await makeScratch()
  await using running = new AsyncDisposableStack()
  const workloads = plan.workloads.map((id) => WORKLOADS[id])
  const setting = { endpoint: endpoint.origin, workloads, env: scratch.env, node_flags: plan.node_flags }
  const contenders = new Map<Name, Contender>()
  for (const name of plan.contenders) contenders.set(name, running.use(await CONTENDERS[name](setting)))
  for (const workload of workloads) process.send?.(await measure(workload, contenders, endpoint.origin))
  if (contenders.has('modelbay') && plan.workloads.includes('small')) process.send?.(await measureMetering(setting))
}
