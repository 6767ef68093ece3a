import { parseBounded } from '#main/protocols/reading/bounded-json.ts'
import { object, objects, string } from '#main/protocols/reading/loose.ts'
import type { JsonObject } from '#shared/json.ts'
import type { ResponseWriter } from '../response-writer.ts'

const LAST_EVENT = /"type": ?"response\.(?:completed|incomplete|done)"/

/**
 * Wraps a Responses client's writer, to record what the client was sent. The end of the reply is held back until
 * `finish`, since a follow-up may come the moment that the client has it.
 */
export class Recorder implements ResponseWriter {
  readonly #writer: ResponseWriter
  readonly #onOpened: ((response: JsonObject) => void) | undefined
  /** Parsed only if the stream is cut, since its last event repeats everything. */
  readonly #sent: string[] = []
  #ending = ''
  #document: string | undefined
  #finish: (() => void) | undefined

  /** `onOpened` gets the response as the first events of a stream describe it. */
  constructor(writer: ResponseWriter, onOpened?: (response: JsonObject) => void) {
    this.#writer = writer
    this.#onOpened = onOpened
  }

  readonly accepted: ResponseWriter['accepted'] = (controlFrames) =>
    this.#writer.accepted({ ...controlFrames, keepAlive: () => this.#note(controlFrames.keepAlive()) })

  readonly release: ResponseWriter['release'] = () => this.#writer.release()

  readonly json: ResponseWriter['json'] = (status, body, headers) => {
    this.#document = body
    this.#finish = () => this.#writer.json(status, body, headers)
  }

  queue(frames: string): void {
    if (this.#ending || LAST_EVENT.test(frames)) this.#ending += frames
    else this.#writer.queue(this.#note(frames))
  }

  end(frames = ''): void {
    this.#ending += frames
    this.#finish = () => this.#writer.end(this.#ending)
  }

  /** Of a stream that was cut, as much as the client got, which it may refer to later. */
  response(statusIfCut = 'incomplete'): JsonObject {
    if (this.#document !== undefined) return object(parseBounded(this.#document))
    const last = object(eventsIn(this.#ending).findLast(({ response }) => response)?.response)
    // Some servers leave the output out of the last event.
    if (objects(last.output).length > 0) return last
    return { ...responseOf(eventsIn(this.#sent.join('') + this.#ending)), status: last.status ?? statusIfCut }
  }

  finish(): void {
    if (this.#finish) this.#finish()
    else this.#writer.queue(this.#ending)
  }

  #note(frames: string): string {
    if (frames.trim() !== '' && this.#sent.push(frames) === 1) this.#onOpened?.(responseOf(eventsIn(frames)))
    return frames
  }
}

function eventsIn(frames: string): JsonObject[] {
  return frames.split('\n').flatMap((line) => (line.startsWith('data:') ? [object(parseBounded(line.slice(5)))] : []))
}

/** Puts a response together from its events. A call that was never finished is left out, since no client has run it. */
function responseOf(events: JsonObject[]): JsonObject {
  let response: JsonObject = {}
  const items = new Map<unknown, { item: JsonObject; text?: string }>()
  for (const event of events) {
    const item = object(event.item)
    const open = items.get(event.output_index)
    if (event.response) response = object(event.response)
    else if (event.type === 'response.output_item.done') items.set(event.output_index, { item })
    else if (event.type === 'response.output_item.added' && !item.call_id) items.set(event.output_index, { item })
    else if (event.type === 'response.output_text.delta' && open) open.text = (open.text ?? '') + string(event.delta)
  }
  const output = [...items.values()].map(({ item, text }) =>
    text === undefined
      ? item
      : { ...item, status: 'incomplete', content: [{ type: 'output_text', text, annotations: [] }] },
  )
  return { ...response, output }
}
