import { Timeout } from '#main/events/clock.ts'
import { parseJson } from '#shared/json.ts'

/** Prompts are not left in memory for longer than vendors keep them in their own caches. */
const IDLE_MS = 5 * 60_000
const SAMPLES = 12

/** A string, and where its JSON is kept. */
export interface KnownString {
  value: string
  store: Buffer
  start: number
  end: number
}

/** Its maps are by fingerprint. Of two strings with the same fingerprint, only the later is found. */
class Generation {
  readonly byJson = new Map<number, KnownString>()
  readonly byValue = new Map<number, KnownString>()
  readonly store = Buffer.allocUnsafeSlow(StringCache.CAPACITY)
  used = 0
}

/** Recent strings with their JSON. When it is full, those that have not been used since it last filled are dropped. */
export class StringCache {
  /** In bytes of JSON, for each of two generations. */
  static readonly CAPACITY = 8 * 2 ** 20
  #young: Generation | undefined
  #old: Generation | undefined
  #idle: Timeout | undefined

  get isEmpty(): boolean {
    return !this.#young
  }

  /** The value of the JSON string from `start` to `end`, or undefined if it is malformed. `raw` is `bytes` as Latin-1. */
  decode(bytes: Buffer, raw: string, start: number, end: number): string | undefined {
    const key = fingerprint(raw, start, end)
    const young = this.#young?.byJson.get(key)
    if (holds(young, bytes, start, end)) return young.value
    const old = this.#old?.byJson.get(key)
    const value = holds(old, bytes, start, end) ? old.value : parseJson(bytes.toString('utf8', start, end))
    if (typeof value !== 'string') return undefined

    const generation = this.#withRoomFor(end - start)
    const known = { value, store: generation.store, start: generation.used, end: generation.used + end - start }
    generation.used += bytes.copy(known.store, known.start, start, end)
    generation.byJson.set(key, known)
    generation.byValue.set(fingerprint(value), known)
    return value
  }

  find(value: string): KnownString | undefined {
    const key = fingerprint(value)
    const known = this.#young?.byValue.get(key) ?? this.#old?.byValue.get(key)
    return known?.value === value ? known : undefined
  }

  #withRoomFor(length: number): Generation {
    this.#idle ??= new Timeout(IDLE_MS, () => (this.#young = this.#old = this.#idle = undefined))
    this.#idle.refresh()
    if (this.#young && this.#young.used + length <= StringCache.CAPACITY) return this.#young
    this.#old = this.#young
    return (this.#young = new Generation())
  }
}

function holds(known: KnownString | undefined, bytes: Buffer, start: number, end: number): known is KnownString {
  return known?.store.compare(bytes, start, end, known.start, known.end) === 0
}

/** From the length and a few characters, since hashing all of them would cost a good part of what is saved. */
function fingerprint(text: string, start = 0, end = text.length): number {
  let hash = end - start
  const step = Math.ceil(hash / SAMPLES)
  for (let at = end - 2; at > start; at -= step) hash = Math.imul(hash, 31) + text.charCodeAt(at)
  return hash & 0x3fff_ffff
}
