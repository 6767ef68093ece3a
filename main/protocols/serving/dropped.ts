import type { JsonObject } from '#shared/json.ts'
import { nameOf } from './shape.ts'

export type KnownNames = Pick<ReadonlySet<string>, 'has'>

/** The names of the fields that are set and not `known`, each after `prefix`. */
export function unknownFields(fields: JsonObject, known: KnownNames, prefix = ''): string[] {
  return Object.keys(fields)
    .filter((name) => !known.has(name) && fields[name] !== null && fields[name] !== undefined)
    .map((name) => prefix + nameOf(name))
}

/** The names of what a request loses, each once. */
export class Dropped extends Set<string> {
  readonly #hostedTools = new Set<string>()

  get report(): { dropped: string[]; hosted_tools: string[] } {
    return { dropped: [...this], hosted_tools: [...this.#hostedTools] }
  }

  hostedTool(name: string): void {
    this.add(name)
    this.#hostedTools.add(name)
  }

  unknown(fields: JsonObject, known: KnownNames, prefix = ''): void {
    for (const name of unknownFields(fields, known, prefix)) this.add(name)
  }
}
