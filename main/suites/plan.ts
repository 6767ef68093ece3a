import type { Dispatcher } from '#main/client/dispatcher.ts'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import { asModelbayError, invalidInput, ModelbayError } from '#shared/errors.ts'
import type { ModelRef } from '#shared/models.ts'
import type { RenderedCase, SuiteFile } from '#shared/suite-file.ts'
import { MAX_REPEAT } from '#shared/suites.ts'
import { needsJudge, renderCases } from './format/render-cases.ts'

const MAX_CALLS = 100_000

export interface RunRequest {
  models: ModelRef[]
  judge?: ModelRef
  repeat?: number
  /** In dollars, for the whole run and its judge. */
  max_cost?: number
}

/** A model, or a route with its members. */
export interface Callee {
  id: string
  name: string
  members: [ModelSnapshot, ...ModelSnapshot[]]
}

export interface RunPlan {
  workspace: string
  cases: RenderedCase[]
  models: Callee[]
  judge: Callee | null
  repeat: number
  max_cost: number | null
}

/** Refuses, before anything is sent, a run that could not give what was asked for. */
export async function planRun(
  dispatcher: Dispatcher,
  workspace: string,
  suite: SuiteFile,
  { repeat = 1, max_cost, ...request }: RunRequest,
): Promise<RunPlan> {
  if (!Number.isInteger(repeat) || repeat < 1 || repeat > MAX_REPEAT)
    throw invalidInput('repeat', 'suite_repeat_invalid', { max: MAX_REPEAT })
  if (max_cost !== undefined && !(max_cost > 0 && max_cost <= 1000)) throw invalidInput('max_cost', 'max_cost_invalid')
  if (request.models.length === 0) throw invalidInput('models', 'suite_needs_model')
  const cases = await renderCases(suite)
  const isJudged = needsJudge(cases)
  if (isJudged && !request.judge) throw invalidInput('judge', 'suite_needs_judge')

  async function resolve(ref: ModelRef, field: string): Promise<Callee> {
    const members = (await dispatcher.resolve({ workspace, model: ref }, 'chat').catch((thrown: unknown) => {
      // Of several models, say which.
      const { code, details } = asModelbayError(thrown)
      if (!code.startsWith('MODEL_') || !('name' in ref)) throw thrown
      throw new ModelbayError(code, { ...details, field: `${field}.${ref.name}` })
    })) as Callee['members']
    const unpriced = members.find(({ facts }) => !facts.price)
    if (unpriced && max_cost !== undefined)
      throw invalidInput('max_cost', 'suite_cap_needs_price', { name: unpriced.name })
    const { id, name } = members[0].route ?? members[0]
    return { id, name, members }
  }
  const chosen = await Promise.all(request.models.map((ref) => resolve(ref, 'models')))
  const models = [...new Map(chosen.map((model) => [model.id, model])).values()]
  const judge = request.judge ? await resolve(request.judge, 'judge') : null
  if (cases.length * models.length * repeat > MAX_CALLS)
    throw invalidInput('repeat', 'suite_run_too_large', { max: MAX_CALLS })
  return { workspace, cases, models, judge: isJudged ? judge : null, repeat, max_cost: max_cost ?? null }
}
