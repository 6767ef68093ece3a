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

/** Of two strings with the same key or fingerprint, only the later is found. */
class Generation {
  readonly byKey = new Map<number, KnownString>()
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

  /** The string that was kept under `key`, if its JSON is what stands at `start`. */
  recall(key: number, bytes: Buffer, start: number): KnownString | undefined {
    const known = this.#young?.byKey.get(key) ?? this.#old?.byKey.get(key)
    if (!known) return undefined
    const end = start + known.end - known.start
    if (end > bytes.length || known.store.compare(bytes, start, end, known.start, known.end) !== 0) return undefined
    return known.store === this.#young?.store ? known : this.#keep(key, known.value, bytes, start, end)
  }

  /** Reads the JSON string from `start` to `end`, and keeps it. Gives nothing if it is malformed. */
  decode(key: number, bytes: Buffer, start: number, end: number): KnownString | undefined {
    const value = parseJson(bytes.toString('utf8', start, end))
    return typeof value === 'string' ? this.#keep(key, value, bytes, start, end) : undefined
  }

  find(value: string): KnownString | undefined {
    const key = fingerprint(value)
    const known = this.#young?.byValue.get(key) ?? this.#old?.byValue.get(key)
    return known?.value === value ? known : undefined
  }

  #keep(key: number, value: string, bytes: Buffer, start: number, end: number): KnownString {
    const generation = this.#withRoomFor(end - start)
    const known = { value, store: generation.store, start: generation.used, end: generation.used + end - start }
    generation.used += bytes.copy(known.store, known.start, start, end)
    generation.byKey.set(key, known)
    generation.byValue.set(fingerprint(value), known)
    return known
  }

  #withRoomFor(length: number): Generation {
    this.#idle ??= new Timeout(IDLE_MS, () => (this.#young = this.#old = this.#idle = undefined))
    this.#idle.refresh()
    if (this.#young && this.#young.used + length <= StringCache.CAPACITY) return this.#young
    this.#old = this.#young
    return (this.#young = new Generation())
  }
}

/** From the length and a few characters, since hashing all of them would cost a good part of what is saved. */
function fingerprint(text: string): number {
  let hash = text.length
  const step = Math.ceil(text.length / SAMPLES)
  for (let at = text.length - 1; at >= 0; at -= step) hash = Math.imul(hash, 31) + text.charCodeAt(at)
  return hash & 0x3fff_ffff
}
