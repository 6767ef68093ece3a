// OpenAI's own errors for an id that it does not know. Clients act on them, often by sending their whole history.
import { VendorShapedError } from '../failure.ts'

const SHAPES = {
  previous: {
    status: 400,
    subject: 'Previous response',
    param: 'previous_response_id',
    code: 'previous_response_not_found',
  },
  item: { status: 404, subject: 'Item', param: 'input', code: null },
  response: { status: 404, subject: 'Response', param: null, code: null },
}

const REASONS = {
  unknown:
    'The gateway keeps a response for 7 days after its last use, and only for the access token that created it. It keeps none when `store` is false.',
  lost: 'The model’s endpoint does not have it, and the gateway has no copy.',
  elsewhere:
    'It is stored only at the endpoint that made it. Continue with that model, or send the whole conversation.',
}

export function notFound(
  what: keyof typeof SHAPES,
  id: string,
  why: keyof typeof REASONS = 'unknown',
): VendorShapedError {
  const { status, subject, param, code } = SHAPES[what]
  return new VendorShapedError(status, {
    message: `${subject} with id '${id.slice(0, 200)}' not found. ${REASONS[why]}`,
    param,
    code,
  })
}
