import type { CheckId, Finding, InspectionSettings } from '#shared/inspection.ts'
import { DEFAULT_WORKSPACE } from '#shared/models.ts'
import type { TestApp } from './test-app.ts'

/** Inspects a model to the end. Only the checks that ran have a finding. */
export async function findingsOf(
  { app }: TestApp,
  { id }: { id: string },
  settings: InspectionSettings = {},
): Promise<Record<CheckId, Finding>> {
  const job = await app.inspections.start(DEFAULT_WORKSPACE, [{ id }], settings)
  await job.ended
  const findings = job.inspections.get(id)?.findings ?? []
  return Object.fromEntries(findings.map((finding) => [finding.id, finding])) as Record<CheckId, Finding>
}

export function faultsIn(findings: Partial<Record<CheckId, Finding>>): CheckId[] {
  return Object.values(findings).flatMap(({ id, verdict }) => (verdict === 'fault' ? [id] : []))
}
