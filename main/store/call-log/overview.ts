import type { Overview, Totals } from '#shared/activity.ts'
import type { CallReader } from './reader.ts'
import { floorTo, MINUTE, periodUntil, SPANS } from './spans.ts'
import { Tally } from './tally.ts'

const MIN_STEPS = 60
const MAX_STEPS = 120

export function overviewOf(reader: CallReader, now: number, period_ms: number): Overview {
  const period = periodUntil(now, period_ms)
  const step_ms = stepFor(now - period.from)
  const start = floorTo(period.from, step_ms)
  const steps = Array.from({ length: Math.ceil((period.to - start) / step_ms) }, () => new Tally())
  reader.tally(period, (_, at) => steps[Math.floor((at - start) / step_ms)], step_ms)
  const whole = new Tally()
  for (const step of steps) whole.addPacked(...step.pack())

  // Each rolling window is the one before it and a little more.
  const recent = new Tally()
  let to = period.to
  const extendTo = (minutes: number): Totals => {
    const { from } = periodUntil(now, minutes * MINUTE)
    reader.tally({ from, to }, () => recent)
    to = from
    return totalsOf(recent)
  }
  return {
    totals: totalsOf(whole),
    rolling: { '5m': extendTo(5), '15m': extendTo(15), '60m': extendTo(60) },
    series: steps.map((step, nth) => ({ at: start + nth * step_ms, ...totalsOf(step) })),
    step_ms,
  }
}

/** A multiple of the longest span that gives enough steps, so that few roll-ups are read. */
function stepFor(length: number): number {
  const span = SPANS.findLast((candidate) => candidate * MIN_STEPS <= length) ?? 1
  return Math.ceil(length / MAX_STEPS / span) * span
}

function totalsOf(tally: Tally): Totals {
  const [ok, failed, cancelled] = [tally.count('ok'), tally.count('failed'), tally.count('cancelled')]
  const input_tokens = tally.usage('input_tokens')
  const cache_read_tokens = tally.usage('cache_read_tokens')
  return {
    calls: ok + failed + cancelled,
    failed,
    cancelled,
    requests: tally.count('requests'),
    success_rate: share(ok, ok + failed),
    input_tokens,
    output_tokens: tally.usage('output_tokens'),
    total_tokens: tally.usage('total_tokens'),
    cache_read_tokens,
    cache_write_tokens: tally.usage('cache_write_tokens'),
    reasoning_tokens: tally.usage('reasoning_tokens'),
    cached_share: share(cache_read_tokens, input_tokens),
    latency_p50_ms: tally.percentile('latency', 50),
    latency_p95_ms: tally.percentile('latency', 95),
    ttft_p50_ms: tally.percentile('ttft', 50),
    ttft_p95_ms: tally.percentile('ttft', 95),
    errors: { ...tally.errors },
  }
}

function share(part: number | null, whole: number | null): number | null {
  return part === null || !whole ? null : Math.min(1, part / whole)
}
