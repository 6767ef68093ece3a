// Reads replies for every protocol. It accepts sloppy framing, but never takes an incomplete reply for a whole one.
import { ModelbayError } from '#shared/errors.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import { BodyParser } from './body-parser.ts'
import { parseBounded } from './bounded-json.ts'
import { errorIn, isRelayError, classifyText } from './classify.ts'
import { readDocument, unexpected, UpstreamFailure } from './document.ts'
import { FrameParser } from './frame-parser.ts'
import type { ReplyBuilder } from './reply-builder.ts'

/** How a protocol reads its replies. A payload is a whole reply, or one event of a stream. */
export interface ReplyFormat {
  /** The `data:` payload that ends a stream, where that is not a JSON event. */
  end_marker?: string
  /** Whether a payload has this protocol's shape. */
  recognises(payload: JsonObject): boolean
  /** Returns a function that adds each recognised payload of one reply to `reply`. */
  createReader(reply: ReplyBuilder): PayloadReader
}

/** It must not keep a payload's `delta` or `function` object, which the next frame may overwrite. */
export type PayloadReader = (payload: JsonObject) => void

/** Returns the label of the protocol that a payload belongs to, so that an error can name the right one. */
type IdentifyProtocol = (payload: JsonObject) => string | undefined

/** Takes a reply's text piece by piece. `feed` and `end` throw a ModelbayError or an UpstreamFailure. */
export interface BodyConsumer {
  feed(text: string): void
  /** `broken` means that the connection failed rather than ended. */
  end(broken: boolean): void
  /** Increases with each piece of output, but not with keep-alives. */
  readonly progress: number
  /**
   * `complete` means that the stop reason has arrived, though usage may follow. After `closed`, nothing more is read.
   */
  readonly state: 'open' | 'complete' | 'closed'
  /** Clears the reply's id, and its model's, unless it is safe to show and store. */
  checkResponseId?(isSafe: (id: string) => boolean): void
}

/** Enough for hours of keep-alives. There is a limit because searching each one for an error is slow. */
const MAX_STRAY_TEXTS = 20_000

export class ReplyReader implements BodyConsumer {
  readonly #format: ReplyFormat
  readonly #identify: IdentifyProtocol | undefined
  readonly #reply: ReplyBuilder
  readonly #read: PayloadReader
  readonly #frames = new FrameParser()
  readonly #parser = new BodyParser((data, event) => {
    if (this.#reply.closed) return
    this.#frame(data, event)
    this.#checkStrayText(this.#parser.takeUnframed())
  })
  /** At least one payload had this protocol's shape. */
  recognised = false
  #unrecognised: JsonObject | undefined
  #ending = false
  #strayTexts = 0

  constructor(format: ReplyFormat, reply: ReplyBuilder, identify?: IdentifyProtocol) {
    this.#format = format
    this.#identify = identify
    this.#reply = reply
    this.#read = format.createReader(reply)
  }

  /** Whether the reply came as an event stream rather than whole. */
  get streamed(): boolean {
    return this.#parser.frames > 0
  }

  get progress(): number {
    return this.#reply.pieces
  }

  get state(): BodyConsumer['state'] {
    if (this.#reply.closed) return 'closed'
    return this.#reply.ending ? 'complete' : 'open'
  }

  feed(text: string): void {
    this.#parser.feed(text)
  }

  end(broken: boolean): void {
    this.#ending = true
    this.#parser.end()
    const unframed = this.#parser.takeUnframed()
    if (this.streamed) this.#endStream(unframed)
    else this.#endDocument(unframed, broken)
  }

  checkResponseId(isSafe: (id: string) => boolean): void {
    if (!isSafe(this.#reply.response_id ?? '')) this.#reply.response_id = null
    if (!isSafe(this.#reply.reported_model ?? '')) this.#reply.reported_model = null
  }

  #frame(data: string, event: string | undefined): void {
    if (this.#reply.closed) return
    const payload = this.#frames.parse(data)
    if (event === 'error' && (payload !== undefined || !this.#ending)) {
      throw new UpstreamFailure((isObject(payload) && errorIn(payload)) || (payload ?? data))
    }
    if (isObject(payload)) return this.#payload(event && !payload.type ? { ...payload, type: event } : payload)
    if (Array.isArray(payload)) return payload.filter(isObject).forEach((inner) => this.#payload(inner))
    // Frames that lack the blank line between them arrive as one.
    if (data.includes('\n')) return data.split('\n').forEach((line) => this.#frame(line, undefined))
    if (data.trim() === this.#format.end_marker) this.#reply.closed = true
    // Anything else is a keep-alive, but broken JSON in mid-stream is a piece of the reply that is lost.
    else if (!data.trimStart().startsWith('{')) this.#checkStrayText(data)
    else if (!this.#ending) throw new UpstreamFailure(data, malformed())
  }

  /** Text in a stream that is not an event may be an error, which fails the reply even if an end marker follows. */
  #checkStrayText(text: string): void {
    if (text === '') return
    if (++this.#strayTexts > MAX_STRAY_TEXTS) throw new UpstreamFailure(text, malformed())
    const payload = [parseBounded(text.slice(Math.max(0, text.search(/^\[\s*\{|\{/))))].flat().find(isObject)
    // Older llama.cpp servers write `error:` in place of `data:`.
    if (text.startsWith('error:')) throw new UpstreamFailure(payload ?? text)
    const error = payload ? (errorIn(payload) ?? (isRelayError(payload) && payload)) : classifyText(text) && text
    if (error) throw new UpstreamFailure(error)
  }

  #payload(payload: JsonObject): void {
    const error = errorIn(payload)
    if (error) throw new UpstreamFailure(error)
    if (this.#format.recognises(payload)) {
      this.recognised = true
      this.#read(payload)
    } else if (isRelayError(payload)) throw new UpstreamFailure(payload)
    else if (!this.#unrecognised || this.#identify?.(payload)) this.#unrecognised = payload
  }

  #endStream(unframed: string): void {
    if (this.#reply.closed && this.recognised) return
    this.#checkStrayText(unframed)
    if (!this.recognised && this.#unrecognised) throw this.#unrecognisedError(this.#unrecognised)
    if (this.state === 'open') throw new ModelbayError('MODEL_STREAM_INTERRUPTED')
  }

  #endDocument(text: string, broken: boolean): void {
    const document = readDocument(text, broken)
    for (const payload of [document].flat()) if (isObject(payload)) this.#payload(payload)
    if (!this.recognised) throw this.#unrecognisedError(this.#unrecognised ?? document)
    if (this.#reply.ending) return
    // A whole reply may leave out its stop reason, but not its choices; a list of chunks is a stream and needs one.
    if (Array.isArray(document)) throw new ModelbayError('MODEL_STREAM_INTERRUPTED')
    if (!this.#reply.answered) throw unexpected(document)
  }

  #unrecognisedError(payload: unknown): UpstreamFailure {
    const protocol = isObject(payload) && this.#identify?.(payload)
    if (!protocol) return unexpected(payload)
    const details = { reason: 'other_protocol', params: { protocol } } as const
    return new UpstreamFailure(payload, new ModelbayError('MODEL_INVALID_RESPONSE', details))
  }
}

const malformed = (): ModelbayError => new ModelbayError('MODEL_INVALID_RESPONSE', { reason: 'malformed_output' })
