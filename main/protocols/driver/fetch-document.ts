import { isObject } from '#shared/json.ts'
import type { Endpoint } from './endpoint.ts'
import { exchange, type Outgoing, type Supervision } from './exchange.ts'
import { errorIn } from '../reading/classify.ts'
import { UpstreamFailure, readDocument, unexpected } from '../reading/document.ts'

/** One request whose reply is a JSON document. `read` gives undefined for a document of the wrong shape. */
export async function fetchDocument<Value>(
  endpoint: Endpoint,
  request: Outgoing,
  read: (document: unknown) => Value | undefined,
  supervision: Supervision,
): Promise<Value> {
  let text = ''
  let value: Value | undefined
  const end = (broken: boolean): void => {
    const document = readDocument(text.trim(), broken, { approximate: true })
    const error = isObject(document) && errorIn(document)
    if (error) throw new UpstreamFailure(error)
    value = read(document)
    if (value === undefined) throw unexpected(document)
  }
  await exchange(endpoint, request, { state: 'open', progress: 0, feed: (piece) => (text += piece), end }, supervision)
  return value as Value
}
