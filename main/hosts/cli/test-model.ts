// Tests one model from the command line, saying what happens as it goes.
import { combinedPatch } from '#main/verification/suggestions.ts'
import type { VerifyOptions } from '#main/verification/verifier.ts'
import type { ErrorInfo } from '#shared/errors.ts'
import type { ModelPatch, ModelView } from '#shared/models.ts'
import { nearestIds } from '#shared/nearest.ts'
import {
  type Capability,
  isModelUnknown,
  mayBeUnknownModel,
  type OptionalProbeId,
  type Suggestion,
  type VerificationResult,
  wantsKey,
} from '#shared/verification.ts'
import { describeOutcome, describeSuggestion } from './describe-model.ts'
import { describeError, type Output } from './output.ts'
import { EXIT, type Session } from './session.ts'
import { asArgument } from './words.ts'

export const MAX_FIXES = 4
const PROBE_COLUMN = 10

export interface TestFlags {
  activate?: true
  enable?: true
  fix?: true
  with?: OptionalProbeId[]
  timeout?: number
}

/** Tests that run side by side each print into a buffer of their own. */
export type Printer = Pick<Output, 'text' | 'progress'>

/** One cause often fails every probe, and is explained once. */
function describeCause(error: ErrorInfo, previous?: ErrorInfo | null): string {
  if (error.message === previous?.message && error.hint === previous.hint) return ', for the same reason'
  return `\n${describeError(error)}`.replaceAll(/\n */g, '\n    ')
}

function describeProbe(capability: Capability, previous?: Capability): string {
  const label = capability.key_position ? `key ${capability.key_position}` : capability.id
  const why = capability.error ? describeCause(capability.error, previous?.error) : ''
  return `  ${label.padEnd(PROBE_COLUMN)}${describeOutcome(capability)}${why}\n`
}

/** With `edit`, this is Test and replace. */
async function testOnce(
  session: Session,
  printer: Printer,
  model: ModelView,
  flags: TestFlags,
  edit?: ModelPatch,
): Promise<VerificationResult> {
  const { app, workspace, output, signal } = session
  const ref = { id: model.id }
  const draft = edit && (await app.models.draft(workspace, ref, edit))
  const options: VerifyOptions = {
    activate: flags.activate,
    enable: flags.enable,
    with: flags.with,
    timeout_ms: flags.timeout,
    signal,
    onDebug: (record) => output.debug(record),
    onProgress(probes, done) {
      const [latest, next] = [done.at(-1), probes[done.length]]
      if (latest) printer.text(describeProbe(latest, done.at(-2)))
      if (next) printer.progress(`  ${next.padEnd(PROBE_COLUMN)}… ${done.length + 1} of ${probes.length}`)
    },
  }
  printer.text(`Testing ${model.name}\n`)
  if (!draft) return app.verifier.verify(workspace, ref, options)
  const result = await app.verifier.replace(draft, options)
  if (flags.enable && result.attempt_status === 'succeeded') await app.models.enable(workspace, ref)
  return result
}

export async function testModel(
  session: Session,
  printer: Printer,
  model: ModelView,
  flags: TestFlags,
  edit?: ModelPatch,
): Promise<VerificationResult> {
  const { app, workspace } = session
  // A model in service is fixed through Test and replace, so that trying a fix never takes it out.
  const pending: Suggestion[] = []
  for (let fixes = 0; ; fixes++) {
    const result = await testOnce(session, printer, model, flags, pending.length > 0 ? combinedPatch(pending) : edit)
    const fixing = flags.fix && fixes < MAX_FIXES && result.suggestions.length > 0
    const lead = fixing ? 'Applying' : edit ? 'Suggestion' : 'Suggestion, which --fix applies'
    for (const suggestion of result.suggestions) printer.text(`${lead}: ${describeSuggestion(suggestion)}\n`)
    if (!fixing) {
      if (!edit && wantsKey(model, result.capabilities[0]?.error))
        printer.text(`Give it an API key with \`modelbay edit ${asArgument(model.name)} --key-stdin --verify\`.\n`)
      await offerNearestIds(session, printer, model, result, edit)
      return result
    }
    if (model.in_service || result.attempt_status === 'succeeded' || pending.length > 0)
      pending.push(...result.suggestions)
    else await app.models.edit(workspace, { id: model.id }, combinedPatch(result.suggestions))
  }
}

/** Saves an edit only if it passes, and gives the exit status. */
export async function testAndReplace(session: Session, model: ModelView, patch: ModelPatch): Promise<number> {
  const result = await testModel(session, session.output, model, {}, patch)
  const saved = result.attempt_status === 'succeeded'
  session.output.result(result, () => (saved ? 'Passed, and saved.' : 'Failed. Nothing was changed.'))
  return saved ? EXIT.ok : EXIT.failed
}

async function offerNearestIds(
  { app, workspace, output, signal }: Session,
  printer: Printer,
  model: ModelView,
  result: VerificationResult,
  edit: ModelPatch = {},
): Promise<void> {
  const failure = result.capabilities.map(({ error }) => error).find(mayBeUnknownModel)
  if (!output.isForPeople || !failure) return
  const draft = await app.models.draftForListing(workspace, { id: model.id }, edit)
  // The test has said what is wrong, so an endpoint without a list adds nothing to that.
  const listed = await app.client.listModels(draft, { signal }).catch(() => [])
  const ids = listed.map(({ id }) => id)
  const tested = edit.model ?? model.model
  const nearest = isModelUnknown(failure, tested, ids) ? nearestIds(tested, ids) : []
  if (nearest.length > 0) printer.text(`Similar ids that the endpoint lists: ${nearest.join(', ')}\n`)
}
