import { isObject, parseJson } from '#shared/json.ts'
import { BodyParser } from './body-parser.ts'
import { errorIn } from './classify.ts'
import { Complaint } from './document.ts'
import type { BodyConsumer } from './reply-reader.ts'

const ENOUGH_CHARACTERS = 256 * 1024

/** Reads the body of a reply whose status has already said no: JSON, plain text, a web page or an event stream. */
export class RefusalReader implements BodyConsumer {
  readonly progress = 0
  readonly #parser = new BodyParser((data) => (this.#firstFrame ??= data))
  #firstFrame: string | undefined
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
    const text = this.#firstFrame ?? this.#parser.unframed
    const [said = text] = [parseJson(text)].flat()
    // A bare string under `error` often has its details beside it.
    const inner = isObject(said) ? errorIn(said) : undefined
    throw new Complaint(isObject(inner) ? inner : said)
  }
}
