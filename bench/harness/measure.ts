/** One line of the report. Lower is better, so the target holds while `measured` is at most `target`. */
export interface Row {
  work: string
  measured: number
  /** Absent where it depends on a peer that did not run. */
  target?: number
  unit: string
  note?: string
}

/** The default export of each file in `bench/`. */
export type Benchmark = () => Promise<Row[]>

const WARM_UP_ROUNDS = 3

/** `BENCH_SCALE=10` makes the inputs ten times as large. The targets that may grow with them do. */
export const SCALE = countFrom('BENCH_SCALE', 1)

export function countFrom(variable: string, fallback: number): number {
  const value = Number(process.env[variable] ?? fallback)
  if (!Number.isInteger(value) || value < 1) throw new Error(`${variable} takes a whole number above 0.`)
  return value
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN
}

/** Lets the contenders take turns, so that noise falls on all alike, and gives each one's samples after a warm-up. */
export async function interleave<Name extends string, Sample>(
  contenders: Record<Name, () => Promise<Sample>>,
  rounds = 21,
): Promise<Record<Name, Sample[]>> {
  const names = Object.keys(contenders) as Name[]
  const samples = Object.fromEntries(names.map((name) => [name, [] as Sample[]])) as Record<Name, Sample[]>
  for (let round = -WARM_UP_ROUNDS; round < rounds; round++) {
    for (const name of names) {
      const sample = await contenders[name]()
      if (round >= 0) samples[name].push(sample)
    }
  }
  return samples
}

export async function elapsedMs(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now()
  await work()
  return performance.now() - start
}

/** This process's CPU time for one run of `work`, averaged over `runs`. */
export async function cpuMs(runs: number, work: () => Promise<unknown>): Promise<number> {
  const start = process.cpuUsage()
  for (let run = 0; run < runs; run++) await work()
  const { user, system } = process.cpuUsage(start)
  return (user + system) / 1000 / runs
}
