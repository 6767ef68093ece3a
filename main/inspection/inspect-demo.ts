import type { Demo } from '#main/demo/demo.ts'
import type { Models } from '#main/models/models.ts'
import type { Verifier } from '#main/verification/verifier.ts'
import type { ModelView } from '#shared/models.ts'
import type { Inspections } from './inspections.ts'

interface Parts {
  demo: Demo
  models: Models
  verifier: Verifier
  inspections: Inspections
}

/** Adds the dishonest demo unless it is there, tests it, and starts its inspection. It is not put in service. */
export async function inspectDemo(
  { demo, models, verifier, inspections }: Parts,
  workspace: string,
): Promise<ModelView> {
  const fields = demo.dishonestModel('openai_chat_completions')
  const earlier = (await models.list(workspace)).find(({ base_url }) => base_url === fields.base_url)
  const { id, trust_status } = earlier ?? (await models.create(workspace, fields))
  if (trust_status !== 'verified') await verifier.verify(workspace, { id }, {})
  await inspections.start(workspace, [{ id }], {})
  return models.get(workspace, { id })
}
