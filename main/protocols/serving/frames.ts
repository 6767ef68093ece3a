import type { JsonObject } from '#shared/json.ts'

export function dataFrame(payload: JsonObject): string {
  return `data: ${JSON.stringify(payload)}\n\n`
}

/** An event named after its payload's `type`. */
export function eventFrame(payload: JsonObject & { type: string }): string {
  return `event: ${payload.type}\n${dataFrame(payload)}`
}
