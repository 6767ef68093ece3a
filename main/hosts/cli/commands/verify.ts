import type { Command } from 'commander'
import { combinedPatch } from '#main/verification/suggestions.ts'
import { type ErrorInfo, ModelbayError } from '#shared/errors.ts'
import type { ModelView } from '#shared/models.ts'
import { nearestIds } from '#shared/nearest.ts'
import type { Capability, OptionalProbeId, ProbeId, VerificationResult } from '#shared/verification.ts'
import { parseProbes, parseTimeout } from '../arguments.ts'
import { describeOutcome } from '../describe-model.ts'
import { describeSuggestion } from '../describe-remedies.ts'
import { describeError, type Output } from '../output.ts'
import { EXIT, type Run, type Session } from '../session.ts'

const PROBE_COLUMN = 10
const MAX_FIXES = 4

interface VerifyFlags {
  all?: true
  activate?: true
  fix?: true
  with?: OptionalProbeId[]
  timeout?: number
}

/** Among several, a test that ends without a result does not stop the others. */
type Outcome = VerificationResult | { model_name: string; error: ErrorInfo }

function passed(outcome: Outcome): boolean {
  return 'attempt_status' in outcome && outcome.attempt_status === 'succeeded'
}

function describeProbe(capability: Capability): string {
  const why = capability.error ? `\n${describeError(capability.error)}`.replaceAll(/\n */g, '\n    ') : ''
  return `  ${capability.id.padEnd(PROBE_COLUMN)}${describeOutcome(capability)}${why}\n`
}

/** Prints each probe as it ends, above a line for the one under way. */
function probePrinter(output: Output): (probes: ProbeId[], done: Capability[]) => void {
  let printed = 0
  return (probes, done) => {
    for (const capability of done.slice(printed)) output.text(describeProbe(capability))
    printed = done.length
    const running = probes[done.length]
    if (running) output.progress(`  ${running.padEnd(PROBE_COLUMN)}… ${done.length + 1} of ${probes.length}`)
  }
}

async function testOnce(session: Session, model: ModelView, flags: VerifyFlags): Promise<VerificationResult> {
  const { app, workspace, output, signal } = session
  const onProgress = probePrinter(output)
  output.text(`Testing ${model.name}\n`)
  const options = {
    activate: flags.activate,
    with: flags.with,
    timeout_ms: flags.timeout,
    signal,
    onProgress,
    onDebug: output.debug.bind(output),
  }
  const result = await app.verifier.verify(workspace, { id: model.id }, options)
  onProgress([], result.capabilities)
  return result
}

async function test(session: Session, model: ModelView, flags: VerifyFlags): Promise<VerificationResult> {
  const { app, workspace, output } = session
  for (let fixes = 0; ; fixes++) {
    const result = await testOnce(session, model, flags)
    const fixing = flags.fix && fixes < MAX_FIXES && result.suggestions.length > 0
    const lead = fixing ? 'Applying' : 'Suggestion, which --fix applies'
    for (const suggestion of result.suggestions) output.text(`${lead}: ${describeSuggestion(suggestion)}\n`)
    if (!fixing) {
      await offerNearestIds(session, model, result)
      return result
    }
    await app.models.edit(workspace, { id: model.id }, combinedPatch(result.suggestions))
  }
}

async function offerNearestIds(
  { app, workspace, output, signal }: Session,
  model: ModelView,
  result: VerificationResult,
): Promise<void> {
  if (!output.isForPeople || !result.capabilities.some(({ error }) => error?.reason === 'unknown_model')) return
  const draft = await app.models.draftForListing(workspace, { id: model.id }, {})
  // The test has said what is wrong, so an endpoint without a list adds nothing to that.
  const listed = await app.client.listModels(draft, { signal }).catch(() => [])
  const nearest = nearestIds(
    model.model,
    listed.map(({ id }) => id),
  )
  if (nearest.length > 0) output.text(`The endpoint's nearest ids: ${nearest.join(', ')}\n`)
}

function describeVerdict(result: VerificationResult, model: ModelView): string {
  if (!passed(result)) return model.in_service ? 'Failed. It stays in service on its earlier test.' : 'Failed.'
  if (model.is_default) return 'Passed. It is in service, as the default.'
  return model.in_service ? 'Passed. It is in service.' : 'Passed. Put it in service with `modelbay enable`.'
}

async function testOne(session: Session, name: string, flags: VerifyFlags): Promise<number> {
  const { app, workspace, output } = session
  const model = await app.models.get(workspace, { name })
  const result = await test(session, model, flags)
  const tested = await app.models.get(workspace, { id: model.id })
  output.result(result, () => describeVerdict(result, tested))
  return passed(result) ? EXIT.ok : EXIT.failed
}

async function testSeveral(session: Session, names: string[], flags: VerifyFlags): Promise<number> {
  const { app, workspace, output, signal } = session
  const models = flags.all
    ? await app.models.list(workspace)
    : await Promise.all([...new Set(names)].map((name) => app.models.get(workspace, { name })))
  const outcomes: Outcome[] = []
  for (const model of models) {
    try {
      if (signal.aborted) throw new ModelbayError('MODEL_CANCELLED')
      outcomes.push(await test(session, model, flags))
    } catch (error) {
      if (!(error instanceof ModelbayError)) throw error
      outcomes.push({ model_name: model.name, error: error.toJSON() })
      if (!signal.aborted) output.text(`  ${describeError(error.toJSON())}\n`)
    }
  }
  output.result(outcomes, () => `${outcomes.filter(passed).length} of ${outcomes.length} passed.`)
  return outcomes.every(passed) ? EXIT.ok : EXIT.failed
}

export function verifyCommand(program: Command, run: Run): void {
  program
    .command('verify [name...]')
    .description('test models with real requests')
    .option('--all', 'test every model of the workspace')
    .option('--activate', 'if no model is in service yet, make the first that passes the default')
    .option('--fix', `apply the suggestions of a failed test and test again, up to ${MAX_FIXES} times`)
    .option('--with <probes>', 'also run image, tools or both; they never affect trust', parseProbes)
    .option('--timeout <seconds>', 'the time limit for each probe', parseTimeout)
    .action((names: string[], flags: VerifyFlags, command: Command) => {
      const [first, ...others] = names
      if ((first === undefined) !== Boolean(flags.all)) command.error('error: give either model names or --all')
      return run((session) =>
        first !== undefined && others.length === 0
          ? testOne(session, first, flags)
          : testSeveral(session, names, flags),
      )
    })
}
