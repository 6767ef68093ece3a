import { isObject, parseJson } from '#shared/json.ts'
import { BodyParser } from './body-parser.ts'
import { errorIn } from './classify.ts'
import { UpstreamFailure } from './document.ts'
import type { BodyConsumer } from './reply-reader.ts'

const ENOUGH_CHARACTERS = 256 * 1024

/** Reads the body of an error response, which may be JSON, plain text, a web page or an event stream. */
export class ErrorReader implements BodyConsumer {
  readonly progress = 0
  readonly #parser = new BodyParser((data) => this.#frames.push(data))
  readonly #frames: string[] = []
  #length = 0

  get state(): BodyConsumer['state'] {
    return this.#length > ENOUGH_CHARACTERS ? 'closed' : 'complete'
  }

  feed(text: string): void {
    this.#length += text.length
    this.#parser.feed(text)
  }

  end(): never {
    this.#parser.end()
    const bodies = [this.#parser.takeUnframed(), ...this.#frames]
      .filter(Boolean)
      .map((text) => [parseJson(text) ?? text].flat()[0])
    const error = bodies.filter(isObject).map(errorIn).find(isObject)
    throw new UpstreamFailure(error ?? bodies[0] ?? '')
  }
}
