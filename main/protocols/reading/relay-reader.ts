// Relays a reply unchanged, while still detecting whether it is complete. For speed, the only frames of a stream that
// are parsed are those that can end it, fail it or report usage.
import { parseJson } from '#shared/json.ts'
import { FrameSample } from './frame-sample.ts'
import type { BodyConsumer, ReplyReader } from './reply-reader.ts'

const BOUNDARY = '\n\n'
const MAY_BE_ERROR = 'error|"msg"|detail"'
const OUTPUT = /"(?:delta|parts)"/

const patterns = new WeakMap<RegExp, RegExp>()

function withErrorPattern(framesToParse: RegExp): RegExp {
  let pattern = patterns.get(framesToParse)
  if (!pattern) patterns.set(framesToParse, (pattern = new RegExp(`${framesToParse.source}|${MAY_BE_ERROR}`, 'g')))
  return pattern
}

/** Returns a parsed frame as the client should get it, or an empty string to drop it. */
export type FrameFilter = (frame: string) => string

export class RelayReader implements BodyConsumer {
  /** The whole body, unless it is being relayed as a stream. */
  text = ''
  progress = 0
  /** A sample of the relayed frames that hold output. */
  readonly sample = new FrameSample()
  readonly #reader: ReplyReader
  readonly #framesToParse: RegExp
  readonly #deliver: ((frames: string) => void) | undefined
  readonly #filter: FrameFilter | undefined
  #relaying: boolean | undefined
  #unfinished = ''
  #endsInNewline = false

  /** With `deliver`, an event stream goes there in whole frames. Anything else is read in full. */
  constructor(reader: ReplyReader, framesToParse: RegExp, deliver?: (frames: string) => void, filter?: FrameFilter) {
    this.#reader = reader
    this.#framesToParse = withErrorPattern(framesToParse)
    this.#deliver = deliver
    this.#filter = filter
  }

  get relayed(): boolean {
    return this.#relaying === true
  }

  get state(): BodyConsumer['state'] {
    return this.#reader.state
  }

  checkResponseId(isSafe: (id: string) => boolean): void {
    this.#reader.checkResponseId(isSafe)
  }

  feed(piece: string): void {
    const first = this.#relaying === undefined && /\S/.exec(piece)?.[0]
    if (first) this.#relaying = this.#deliver !== undefined && !'{[<'.includes(first)
    if (!this.#relaying) {
      this.text += piece
      this.#reader.feed(piece)
      this.progress = this.#reader.progress
      return
    }
    const text = piece.includes('\r') ? piece.replaceAll('\r', '') : piece
    const found = text.lastIndexOf(BOUNDARY)
    const end = found >= 0 ? found + BOUNDARY.length : Number(this.#endsInNewline && text.startsWith('\n'))
    if (text !== '') this.#endsInNewline = text.endsWith('\n')
    if (end === 0) return void (this.#unfinished += text)
    const frames = this.#unfinished + text.slice(0, end)
    this.#unfinished = text.slice(end)
    this.#relay(frames)
  }

  end(broken: boolean): void {
    const last = this.#unfinished.trim()
    this.#reader.feed(last)
    this.#reader.end(broken)
    if (last.includes('data:') && isWholeFrame(last)) this.#pass(this.#filter?.(last + BOUNDARY) ?? last + BOUNDARY)
  }

  #relay(frames: string): void {
    let from = 0
    let to = frames.length
    /** What is passed on of the frames before `from`. */
    let filtered = ''
    try {
      for (let at = 0; at < frames.length;) {
        const found = this.#nextToRead(frames, at)
        if (found < 0) break
        const before = frames.lastIndexOf(BOUNDARY, found)
        const start = before < at || found === at ? at : before + BOUNDARY.length
        const boundary = frames.indexOf(BOUNDARY, found)
        at = boundary < 0 ? frames.length : boundary + BOUNDARY.length
        to = start
        const frame = frames.slice(start, at)
        // An error outside any frame is noticed with the next one, and must not have been passed on by then.
        this.#reader.feed(frame.includes('data:') ? frame : `${frame}data:${BOUNDARY}`)
        to = frames.length
        // Nothing is passed on before the first event of this protocol, so an early error can still be a status.
        if (!this.#reader.recognised) from = at
        else if (this.#filter) {
          filtered += frames.slice(from, start) + this.#filter(frame)
          from = at
        }
      }
    } finally {
      this.#pass(filtered + frames.slice(from, to))
    }
  }

  #nextToRead(frames: string, at: number): number {
    if (!this.#reader.recognised) return at
    this.#framesToParse.lastIndex = at
    return this.#framesToParse.exec(frames)?.index ?? -1
  }

  #pass(frames: string): void {
    if (OUTPUT.test(frames)) {
      this.progress++
      this.sample.add(frames)
    }
    if (frames !== '') this.#deliver?.(frames)
  }
}

function isWholeFrame(frame: string): boolean {
  return frame.endsWith('[DONE]') || parseJson(frame.slice(frame.indexOf('{'))) !== undefined
}
