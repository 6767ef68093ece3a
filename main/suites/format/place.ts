import { EVENT_ID, type Event, getScalarValue, parseEvents } from 'js-yaml'
import { type ErrorInfo, type ErrorReason, invalidInput, type ModelbayError } from '#shared/errors.ts'

type Path = (string | number)[]

/** A location in a suite's files. Its line is looked up only for an error, since that takes a second parse. */
export class Place {
  readonly #describe: (path: Path) => string
  readonly #path: Path

  constructor(describe: (path: Path) => string, path: Path = []) {
    this.#describe = describe
    this.#path = path
  }

  static named(name: string): Place {
    return new Place(() => name)
  }

  /** The top of a YAML or JSON file. */
  static inDocument(name: string, text: string): Place {
    return new Place((path) => {
      const offset = offsetOf(text, path)
      return offset < 0 ? `${name} (${path.join('.')})` : `${name}:${text.slice(0, offset).split(/\r\n?|\n/).length}`
    })
  }

  at(...steps: Path): Place {
    return new Place(this.#describe, [...this.#path, ...steps])
  }

  fault(reason: ErrorReason, params: ErrorInfo['params'] = {}): ModelbayError {
    return invalidInput('suite', reason, { ...params, place: this.#describe(this.#path) })
  }

  unsupported(name: string): ModelbayError {
    return this.fault('suite_unsupported', { name: shorten(name) })
  }
}

export function shorten(text: string, length = 80): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text
}

/** The offset of the deepest part of `path` that is in the text, or -1 if the text cannot be parsed. */
function offsetOf(text: string, path: Path): number {
  let events: Event[]
  try {
    events = parseEvents(text, {})
  } catch {
    return -1 // JSON with comments
  }
  let [node, offset] = [1, 0]
  for (const step of path) {
    const children = childrenOf(events, node)
    const isKey = (child: number, position: number): boolean => {
      const event = events[child]
      return position % 2 === 0 && event?.type === EVENT_ID.SCALAR && getScalarValue(text, event) === step
    }
    const found = typeof step === 'number' ? children[step] : children.find(isKey)
    const event = events[found ?? -1]
    if (found === undefined || !event) break
    offset = Math.max(offset, 'start' in event ? event.start : 'valueStart' in event ? event.valueStart : 0)
    node = typeof step === 'number' ? found : found + 1
  }
  return offset
}

function childrenOf(events: Event[], parent: number): number[] {
  const children: number[] = []
  let depth = 0
  for (let at = parent; at < events.length && (at === parent || depth > 0); at++) {
    const type = events[at]?.type
    if (type === EVENT_ID.POP) depth--
    else if (depth === 1) children.push(at)
    if (type === EVENT_ID.MAPPING || type === EVENT_ID.SEQUENCE) depth++
  }
  return children
}
