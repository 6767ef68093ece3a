// Temporary: goes once `gateway/operations.ts` uses the fitter of each attempt.
import type { ModelRequest } from '#shared/neutral.ts'

export type MendCache = Map<string, unknown>

export class RequestFitter {
  readonly given: unknown[]

  constructor(...given: unknown[]) {
    this.given = given
  }

  fit(request: ModelRequest, _target: unknown): { request: ModelRequest } {
    return { request }
  }
}
