// A relayed stream is not parsed, yet its output must be estimated if it ends without usage.
import { parseJson } from '#shared/json.ts'

const MAX_KEPT = 64
const MAX_DEPTH = 12

/** Every protocol streams its new output under one of these names. */
const OUTPUT = new Set(['delta', 'parts'])
/** Labels, signatures, media, and repeats of other fields. */
const NOT_OUTPUT = /^(?:type|role|id|data|stop_reason|reasoning_details|annotations|citation)$|ignature$|^encrypted/

/** A field for text or a tool call, with more than white space in it. */
const ANSWER = /"(?:content|text|delta|refusal|name|data)"\s*:\s*(?:"(?!(?: |\\[nrt])*")|\[\s*\{)/

/** Keeps a short stream whole, and an evenly spaced sample of a long one. Nothing is read until it is asked for. */
export class FrameSample {
  #kept: string[] = []
  #seen = 0
  #spacing = 1

  add(frames: string): void {
    if (++this.#seen % this.#spacing !== 0 || this.#kept.push(frames) < MAX_KEPT) return
    this.#kept = this.#kept.filter((_, at) => at % 2 === 1)
    this.#spacing *= 2
  }

  /** False only if the stream was kept whole and holds no text or tool call. */
  mayHoldAnswer(): boolean {
    return this.#spacing > 1 || this.#kept.some((frames) => ANSWER.test(frames))
  }

  /** About how many bytes of text, reasoning and tool arguments the stream has held. */
  outputBytes(): number {
    const events = this.#kept.flatMap((frames) => frames.split('\n')).filter((line) => line.startsWith('data:'))
    return events.reduce((bytes, line) => bytes + outputIn(parseJson(line.slice(5)), false, 0), 0) * this.#spacing
  }
}

function outputIn(value: unknown, isOutput: boolean, depth: number): number {
  if (typeof value === 'string') return isOutput ? Buffer.byteLength(value) : 0
  if (typeof value !== 'object' || value === null || depth > MAX_DEPTH) return 0
  let bytes = 0
  for (const [name, inner] of Object.entries(value))
    if (!NOT_OUTPUT.test(name)) bytes += outputIn(inner, isOutput || OUTPUT.has(name), depth + 1)
  return bytes
}
