// Stored inspections, for tests of what shows them.
import { randomUUID } from 'node:crypto'
import { CHECK_IDS, type CheckId, type Finding, type PastInspection, type Verdict } from '#shared/inspection.ts'

/** Its sentence is no check's own, so it is shown as it is. */
export function findingOf(id: CheckId, verdict: Verdict, more: Partial<Finding> = {}): Finding {
  const summary = `The ${id} check gave ${verdict}.`
  return { id, verdict, claimed: null, measured: null, summary, sentence: { key: summary }, evidence: [], ...more }
}

/** Every check passes but those that are given. */
export function allPassingBut(...findings: Finding[]): Finding[] {
  return CHECK_IDS.map((id) => findings.find((finding) => finding.id === id) ?? findingOf(id, 'ok'))
}

export function inspectionOf(findings: Finding[], more: Partial<PastInspection> = {}): PastInspection {
  return {
    id: randomUUID(),
    model_id: 'relay',
    model_name: 'relay',
    model: 'gpt-4o',
    api_protocol: 'openai_chat_completions',
    host: 'relay.example',
    inspected_at: '2026-03-01T12:00:00.000Z',
    is_stopped: false,
    cost_usd: 0.25,
    requests: 40,
    input_tokens: 90_000,
    is_current: true,
    security_revision: 1,
    findings,
    ...more,
  }
}
