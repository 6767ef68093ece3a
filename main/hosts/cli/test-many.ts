import { HostQueue } from '#main/verification/host-queue.ts'
import { type ErrorInfo, ModelbayError } from '#shared/errors.ts'
import type { ModelPatch, ModelView } from '#shared/models.ts'
import type { VerificationResult } from '#shared/verification.ts'
import { describeError } from './output.ts'
import { EXIT, type Session } from './session.ts'
import { type TestFlags, testModel } from './test-model.ts'

/** Among several, a test that ends without a result does not stop the others. */
type Outcome = VerificationResult | { model_name: string; error: ErrorInfo }

export function passed(outcome: Outcome): boolean {
  return 'attempt_status' in outcome && outcome.attempt_status === 'succeeded'
}

/** Tests side by side, prints each account whole as its test ends, and gives the exit status. */
export async function testMany(
  session: Session,
  tests: { model: ModelView; edit?: ModelPatch }[],
  flags: TestFlags & { parallel?: number },
): Promise<number> {
  const { output, signal } = session
  const queue = new HostQueue(flags.parallel)
  let ended = 0
  const showProgress = (): void => output.progress(`Testing… ${ended} of ${tests.length} done`)

  async function test(model: ModelView, edit?: ModelPatch): Promise<Outcome> {
    let account = ''
    try {
      if (signal.aborted) throw new ModelbayError('MODEL_CANCELLED')
      return await testModel(session, { text: (text) => (account += text), progress: showProgress }, model, flags, edit)
    } catch (error) {
      if (!(error instanceof ModelbayError)) throw error
      if (!signal.aborted) account = `${account || `Not tested: ${model.name}\n`}  ${describeError(error.toJSON())}\n`
      return { model_name: model.name, error: error.toJSON() }
    } finally {
      ended++
      output.text(account)
      showProgress()
    }
  }

  const outcomes = await Promise.all(tests.map(({ model, edit }) => queue.run(model.base_url, () => test(model, edit))))
  const failed = outcomes.filter((outcome) => !passed(outcome)).map(({ model_name }) => model_name)
  const tally = `${outcomes.length - failed.length} of ${outcomes.length} passed.`
  const activated = outcomes.find((outcome) => 'made_default' in outcome && outcome.made_default)
  const lines = [
    failed.length > 0 ? `${tally} Failed: ${failed.join(', ')}` : tally,
    activated && `${activated.model_name} passed first, so it is in service, as the default.`,
  ]
  output.result(outcomes, () => lines.filter(Boolean).join('\n'))
  return failed.length > 0 ? EXIT.failed : EXIT.ok
}
