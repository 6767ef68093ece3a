import { badRequest } from '../serving/fields.ts'

interface Call {
  id: string
  answered: boolean
}

/** Gemini's calls may have no ids. This gives each one a unique id, and matches each result to its call. */
export class CallMatcher {
  readonly #ids = new Set<string>()
  readonly #byId = new Map<string, Call>()
  /** The calls of the latest turn, and how far the search for an unanswered one has come. */
  readonly #byName = new Map<string, { calls: Call[]; next: number }>()
  #generated = 0

  /** Results answer only the latest turn's calls. */
  newTurn(): void {
    this.#byId.clear()
    this.#byName.clear()
  }

  /**
   * `noted` is the id in our signature, and `sent` is the call's own. Generated ids stay the same as the history grows.
   */
  call(name: string, noted: string | undefined, sent: string | undefined): string {
    let id = noted || sent
    while (!id || this.#ids.has(id)) id = `call_unnamed_${++this.#generated}`
    const call = { id, answered: false }
    this.#ids.add(id)
    this.#byId.set(sent || id, call)
    const named = this.#byName.get(name)
    if (named) named.calls.push(call)
    else this.#byName.set(name, { calls: [call], next: 0 })
    return id
  }

  /**
   * Matches by id if that finds an unanswered call, and otherwise by name and order. Some clients invent result ids.
   */
  result(name: string, sent = ''): string {
    const identified = this.#byId.get(sent)
    const call = identified && !identified.answered ? identified : this.#firstUnanswered(name)
    if (!call) throw badRequest('a functionResponse must answer a functionCall of the turn before it')
    call.answered = true
    return call.id
  }

  #firstUnanswered(name: string): Call | undefined {
    const named = this.#byName.get(name)
    while (named?.calls[named.next]?.answered) named.next++
    return named?.calls[named.next]
  }
}
