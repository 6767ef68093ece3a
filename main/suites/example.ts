import type { Demo } from '#main/demo/demo.ts'
import type { Models } from '#main/models/models.ts'
import type { Verifier } from '#main/verification/verifier.ts'
import type { SuiteFile } from '#shared/suite-file.ts'
import type { Example } from '#shared/suites.ts'
import type { SuiteServices } from './services.ts'

const NAME = 'Example'
const PROTOCOLS = ['openai_chat_completions', 'anthropic_messages']

/** The demo knows no geography, so the last case shows what a failure looks like. */
const EXAMPLE: SuiteFile = {
  prompts: [],
  defaultTest: { vars: {}, assert: [{ type: 'not-icontains', value: 'sorry' }] },
  tests: [
    { vars: { prompt: 'Reply with one word: ready' }, assert: [{ type: 'equals', value: 'ready' }] },
    { vars: { prompt: 'Give me a JSON object.' }, assert: [{ type: 'is-json' }] },
    { vars: { prompt: 'Hi! What is the capital of Norway?' }, assert: [{ type: 'contains', value: 'Oslo' }] },
  ],
}

interface Parts {
  demo: Demo
  models: Models
  verifier: Verifier
  suites: () => Promise<SuiteServices>
}

/** Adds the example suite and two demo models in service, unless they are there. */
export async function createExample({ demo, models, verifier, suites }: Parts, workspace: string): Promise<Example> {
  const { stored } = await suites()
  const kept = (await stored.list(workspace)).find(({ name }) => name === NAME)
  const suite = await (kept ? stored.get(workspace, kept) : stored.create(workspace, NAME, EXAMPLE))
  const present = await models.list(workspace)
  const model_ids: string[] = []
  for (const fields of PROTOCOLS.map((protocol) => demo.model(protocol))) {
    const earlier = present.find(
      ({ base_url, api_protocol, kind }) =>
        base_url === fields.base_url && api_protocol === fields.api_protocol && kind === 'chat',
    )
    const { id, trust_status, enabled } = earlier ?? (await models.create(workspace, fields))
    if (trust_status !== 'verified') await verifier.verify(workspace, { id }, {})
    if (!enabled) await models.enable(workspace, { id })
    model_ids.push(id)
  }
  return { suite, model_ids }
}
