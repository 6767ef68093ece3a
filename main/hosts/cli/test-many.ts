import type { Replacement, ReplacementOptions } from '#main/verification/bulk-tests.ts'
import type { ProviderEdit } from '#main/providers/provider-edit.ts'
import { type ErrorInfo, ModelbayError } from '#shared/errors.ts'
import type { JobView, TaskView } from '#shared/jobs.ts'
import type { ModelPatch, ModelView } from '#shared/models.ts'
import type { VerificationResult } from '#shared/verification.ts'
import { describeKey } from './describe-model.ts'
import { describeError } from './output.ts'
import { EXIT, type Session } from './session.ts'
import { type TestFlags, testModel } from './test-model.ts'

/** A test's result, or the error that kept it from having one. */
type Outcome = VerificationResult | { model_name: string; error: ErrorInfo }

export function outcomesOf({ tasks }: JobView, results: ReadonlyMap<string, VerificationResult>): Outcome[] {
  const cancelled = new ModelbayError('MODEL_CANCELLED').toJSON()
  return tasks.map(
    ({ model_id, name, error }) => results.get(model_id) ?? { model_name: name, error: error ?? cancelled },
  )
}

export function describeTally({ tasks }: JobView): string {
  const failed = tasks.filter(({ status }) => status !== 'passed').map(({ name }) => name)
  const tally = `${tasks.length - failed.length} of ${tasks.length} passed.`
  return failed.length > 0 ? `${tally} Failed: ${failed.join(', ')}` : tally
}

export function describeProgress({ tasks }: JobView): string {
  const ended = tasks.filter(({ status }) => status !== 'queued' && status !== 'running')
  return `Testing… ${ended.length} of ${tasks.length} done`
}

/** Tests side by side, prints each model's lines together as its test ends, and gives the exit status. */
export async function testMany(
  session: Session,
  models: readonly ModelView[],
  flags: TestFlags & { parallel?: number },
  edit?: ModelPatch,
): Promise<number> {
  const { app, workspace, output, signal } = session
  const printed = new Map<string, string>()
  const results = new Map<string, VerificationResult>()
  const { view, ended } = app.bulkTests.testMany(workspace, models, {
    signal,
    parallel: flags.parallel,
    enable: flags.enable,
    async test(model) {
      const buffer = {
        text: (text: string) => void printed.set(model.id, (printed.get(model.id) ?? '') + text),
        progress() {},
      }
      const result = await testModel(session, buffer, model, flags, edit)
      results.set(model.id, result)
      return result
    },
    onTaskEnd({ model_id, name, error }, job) {
      const lines = printed.get(model_id)
      output.text(
        error && !results.has(model_id)
          ? `${lines ?? `Not tested: ${name}\n`}  ${describeError(error)}\n`
          : (lines ?? ''),
      )
      output.progress(describeProgress(job))
    },
  })
  output.progress(describeProgress(view))
  await ended
  const { made_default } = view.summary
  const passed = view.tasks.filter(({ status }) => status === 'passed').length
  const lines = [
    describeTally(view),
    flags.enable && passed > 0 && 'Those that passed are in service.',
    made_default && `${made_default} is in service, as the default.`,
  ]
  output.result(outcomesOf(view, results), () => lines.filter(Boolean).join('\n'))
  return passed === view.tasks.length ? EXIT.ok : EXIT.failed
}

/** Test and replace for a provider, with a line for each model as its test ends. */
export async function replaceProvider(
  { app, output, signal }: Session,
  edit: ProviderEdit,
  options: ReplacementOptions,
): Promise<Replacement> {
  const replacement = await app.bulkTests.replace(edit, {
    ...options,
    signal,
    onDebug: (record) => output.debug(record),
    onTaskEnd(task, job) {
      output.text(describeTask(task))
      output.progress(describeProgress(job))
    },
  })
  output.progress(describeProgress(replacement.view))
  await replacement.ended
  const { status, error } = replacement.view
  if (status === 'stopped') throw new ModelbayError('MODEL_CANCELLED')
  if (error) throw new ModelbayError(error.code, error)
  return replacement
}

export function describeTask({ name, status, error, key }: TaskView): string {
  if (!error) return status === 'passed' ? `✓ ${name}\n` : ''
  return `✗ ${name}${key ? `, with key ${key.position} (${describeKey(key.hint)})` : ''}\n  ${describeError(error)}\n`
}
