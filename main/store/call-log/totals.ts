import type { Share, Totals } from '#shared/activity.ts'
import type { Spend } from '#shared/spend.ts'
import { toUsd } from './nanos.ts'
import type { Scope } from './sources.ts'
import type { Tally } from './tally.ts'

export function spendOf(tally: Tally): Spend {
  const requests = tally.count('requests')
  const [cost, gain, loss] = [tally.sum('cost'), tally.sum('cache_gain'), tally.sum('cache_loss')]
  return {
    requests,
    cost_usd: toUsd(cost),
    unpriced_requests: requests - tally.reported('cost'),
    estimated_cost_usd: cost === null ? null : toUsd(tally.sum('estimated_cost') ?? 0),
    estimated_requests: tally.reported('estimated_cost'),
    cache_saving_usd: gain === null && loss === null ? null : toUsd((gain ?? 0) - (loss ?? 0)),
  }
}

export function shareOf(tally: Tally, scope: Scope): Share {
  const { failed } = tally.failures(scope)
  return {
    calls: tally.count('ok') + tally.count('empty') + tally.count('cancelled') + failed,
    failed,
    ...spendOf(tally),
  }
}

export function totalsOf(tally: Tally, scope: Scope): Totals {
  const figures = shareOf(tally, scope)
  const cancelled = tally.count('cancelled')
  const input_tokens = tally.sum('input_tokens')
  const cache_read_tokens = tally.sum('cache_read_tokens')
  return {
    ...figures,
    cancelled,
    empty: tally.count('empty'),
    success_rate: share(tally.count('ok'), figures.calls - cancelled),
    input_tokens,
    output_tokens: tally.sum('output_tokens'),
    total_tokens: tally.sum('total_tokens'),
    cache_read_tokens,
    cache_write_tokens: tally.sum('cache_write_tokens'),
    reasoning_tokens: tally.sum('reasoning_tokens'),
    cached_share: share(cache_read_tokens, input_tokens),
    latency_p50_ms: tally.percentile('latency', 50),
    latency_p95_ms: tally.percentile('latency', 95),
    ttft_p50_ms: tally.percentile('ttft', 50),
    ttft_p95_ms: tally.percentile('ttft', 95),
    errors: tally.failures(scope).errors,
  }
}

function share(part: number | null, whole: number | null): number | null {
  return part === null || !whole ? null : Math.min(1, part / whole)
}
