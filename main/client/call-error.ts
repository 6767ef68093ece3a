import { debugRecordOf, EndpointError } from '#main/protocols/driver/endpoint-error.ts'
import type { ModelbayError } from '#shared/errors.ts'
import type { Reply } from '#shared/neutral.ts'

/** A call that reached a model and failed, with as much of the reply as had arrived. */
export class CallError extends EndpointError {
  readonly partial: Reply

  constructor(failure: ModelbayError, api_protocol: string, partial: Reply) {
    super(failure.code, { ...failure.details, api_protocol, request_id: partial.request_id }, debugRecordOf(failure))
    this.cause = failure.cause
    this.partial = partial
  }
}
