// Which thresholds one protocol at one host breaches in one round.
import type { GuardBaseline, GuardSamples, GuardWindow } from '#main/store/call-log/health.ts'
import { isAt, type Place } from '#main/store/tables/rollouts.ts'
import { BASELINE_PROTOCOL, type Breach, type GuardRule } from '#shared/health.ts'
import type { Settings } from '#shared/settings.ts'

/** Exactly at a threshold is no breach, however the division was rounded. */
const ROUNDING = 1e-9
/** Nobody notices less, and a local server's times vary by as much. */
const MIN_SLOWDOWN_MS = 100

export interface Finding {
  samples: number
  /** At most one for each rule. */
  breaches: Breach[]
}

type Count = Extract<keyof GuardWindow, `${string}calls` | `${string}requests`>

/** Rounds overlap, so a breach can pause only if the calls that are new in this round show it by themselves. */
export function examine(place: Place, { windows, fresh, baselines }: GuardSamples, settings: Settings): Finding {
  const { samples, breaches } = findIn(windows, baselines, place, settings)
  const confirmed = new Set(findIn(fresh, baselines, place, settings).breaches.map(({ rule }) => rule))
  return {
    samples,
    breaches: breaches.map((breach) => (confirmed.has(breach.rule) ? breach : { ...breach, warns_only: true })),
  }
}

function findIn(windows: GuardWindow[], baselines: GuardBaseline[], place: Place, settings: Settings): Finding {
  const own = windows.filter((window) => isAt(window, place))
  const samples = total(own, 'calls')
  const isBaseline = place.api_protocol === BASELINE_PROTOCOL
  const compared = (isBaseline ? [] : own).flatMap((window) => {
    const baseline = baselines.find(
      ({ tenant_id, purpose }) => tenant_id === place.tenant_id && purpose === window.purpose,
    )
    return baseline ? relativeBreaches(window, baseline, settings) : []
  })
  const absolute = absoluteBreaches(own, settings, isBaseline || samples < settings.guard_min_samples)
  return { samples, breaches: [...absolute, ...gravestOfEachRule(compared)] }
}

/** Over all purposes together. */
function absoluteBreaches(windows: GuardWindow[], settings: Settings, warns_only: boolean): Breach[] {
  const atMost = (rule: GuardRule, part: Count, whole: Count, percent: number): Breach[] =>
    above({ rule, measured: share(windows, part, whole), threshold: percent / 100, warns_only })
  const threshold = settings.guard_min_success_percent / 100
  return [
    ...below({ rule: 'success_rate', measured: successOf(windows), threshold, warns_only }),
    ...atMost('rate_limited', 'rate_limited_requests', 'requests', settings.guard_max_rate_limited_percent),
    ...atMost('empty_output', 'empty_requests', 'requests', settings.guard_max_empty_percent),
    ...atMost('json_failed', 'failed_json_calls', 'json_calls', settings.guard_max_json_failed_percent),
  ]
}

function relativeBreaches(window: GuardWindow, baseline: GuardBaseline, settings: Settings): Breach[] {
  const areFew = Math.min(window.calls, baseline.calls) < settings.guard_min_samples
  const slowness = (rule: GuardRule, figure: 'latency_p95_ms' | 'ttft_p95_ms'): Breach[] => {
    const [measured, usual] = [window[figure], baseline[figure]]
    if (measured === null || usual === null) return []
    const warns_only = areFew || usual === 0 || !settings.guard_slowdown_pauses
    const threshold = Math.max(usual * settings.guard_max_slowdown, usual + MIN_SLOWDOWN_MS)
    return above({ rule, measured, threshold, warns_only })
  }
  const threshold = successOf([baseline]) - settings.guard_max_success_drop_points / 100
  return [
    ...below({ rule: 'success_drop', measured: successOf([window]), threshold, warns_only: areFew }),
    ...slowness('latency', 'latency_p95_ms'),
    ...slowness('first_token', 'ttft_p95_ms'),
  ]
}

function gravestOfEachRule(breaches: Breach[]): Breach[] {
  const excess = ({ measured, threshold }: Breach): number => Math.abs(measured - threshold)
  const gravestLast = breaches.toSorted((a, b) => Number(b.warns_only) - Number(a.warns_only) || excess(a) - excess(b))
  return [...new Map(gravestLast.map((breach) => [breach.rule, breach])).values()]
}

function above(breach: Breach): Breach[] {
  return breach.measured - breach.threshold > ROUNDING ? [breach] : []
}

function below(breach: Breach): Breach[] {
  return breach.threshold - breach.measured > ROUNDING ? [breach] : []
}

function total(figures: GuardBaseline[], count: Count): number {
  return figures.reduce((sum, each) => sum + each[count], 0)
}

/** A share of nothing is NaN, which is neither above nor below any threshold. */
function share(figures: GuardBaseline[], part: Count, whole: Count): number {
  return total(figures, part) / total(figures, whole)
}

function successOf(figures: GuardBaseline[]): number {
  return 1 - share(figures, 'failed_calls', 'calls')
}
