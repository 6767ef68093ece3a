// Changes to a body's reasoning effort. Each returns the same body where there is nothing to change.
import type { JsonObject } from '#shared/json.ts'
import { REASONING_EFFORTS, type ReasoningEffort } from '#shared/neutral.ts'
import { object, objects } from '../reading/loose.ts'
import { valuesAt, withField } from '../sending/paths.ts'
import type { BodyFormat } from './body-format.ts'

export function effortOf(body: JsonObject, { fields: { effort } }: BodyFormat): ReasoningEffort | undefined {
  const [value] = effort ? valuesAt(body, effort) : []
  return REASONING_EFFORTS.find((level) => level === value)
}

function withEffort(body: JsonObject, format: BodyFormat, effort: ReasoningEffort): JsonObject {
  const [outer, inner] = format.fields.effort?.split('.') ?? []
  return outer ? withField(body, outer, inner ? withField(object(body[outer]), inner, effort) : effort) : body
}

export function withToolsEffort(body: JsonObject, format: BodyFormat, effort: ReasoningEffort): JsonObject {
  return objects(body.tools).length > 0 ? withEffort(body, format, effort) : body
}

/** Uses the nearest accepted effort, and the lower of two equally near ones. `none` is the last resort. */
export function withAcceptedEffort(body: JsonObject, format: BodyFormat, accepted: ReasoningEffort[]): JsonObject {
  const wanted = effortOf(body, format)
  if (!wanted || accepted.includes(wanted)) return body
  const distance = (effort: ReasoningEffort): number =>
    effort === 'none'
      ? REASONING_EFFORTS.length
      : Math.abs(REASONING_EFFORTS.indexOf(effort) - REASONING_EFFORTS.indexOf(wanted))
  const [nearest] = REASONING_EFFORTS.filter((effort) => accepted.includes(effort)).sort(
    (a, b) => distance(a) - distance(b),
  )
  return nearest ? withEffort(body, format, nearest) : body
}
