// Changes to the order and roles of a body's turns. Each returns the same body where there is nothing to change.
import type { JsonObject } from '#shared/json.ts'
import { jsonInstruction } from '../sending/prepare.ts'
import { valuesAt, without } from '../sending/paths.ts'
import type { BodyFormat } from './body-format.ts'

const CONTINUE_PROMPT = 'Continue.'

export function withTurns(body: JsonObject, format: BodyFormat, turns: JsonObject[]): JsonObject {
  const given = format.turnsOf(body)
  const isSame = turns.length === given.length && turns.every((turn, at) => turn === given[at])
  return isSame ? body : { ...body, [format.fields.history]: turns }
}

/** The text joins the last turn if that is the user's, since some servers need the roles to alternate. */
export function withClosingText(body: JsonObject, format: BodyFormat, text: string): JsonObject {
  const turns = [...format.turnsOf(body)]
  const last = turns.at(-1)?.role === 'user' ? turns.pop() : undefined
  return withTurns(body, format, [...turns, format.withText(last, text)])
}

export function withUserTurnLast(body: JsonObject, format: BodyFormat): JsonObject {
  const last = format.turnsOf(body).at(-1)
  const role = last && format.roleOf(last)
  return role === 'assistant' || role === 'system' ? withClosingText(body, format, CONTINUE_PROMPT) : body
}

/** Moves what was said between a call and its result to after the result. */
export function withResultsAfterCalls(body: JsonObject, format: BodyFormat): JsonObject {
  const resultsIn = (turn: JsonObject): unknown[] =>
    [turn, ...format.partsOf(turn)].map(format.resultOf).filter(Boolean)
  const given = format.turnsOf(body)
  const lastAnswered = new Map(given.flatMap((turn, at) => resultsIn(turn).map((id) => [id, at] as const)))
  const open = new Set<unknown>()
  const waiting: JsonObject[] = []
  const turns = given.flatMap((turn, at) => {
    const role = format.roleOf(turn)
    if (open.size > 0 && (role === 'user' || role === 'system')) return (waiting.push(turn), [])
    for (const id of format.callsIn(turn)) if ((lastAnswered.get(id) ?? -1) > at) open.add(id)
    for (const id of resultsIn(turn)) open.delete(id)
    return [withResultsFirst(turn, format), ...(open.size === 0 ? waiting.splice(0) : [])]
  })
  return withTurns(body, format, turns)
}

function withResultsFirst(turn: JsonObject, format: BodyFormat): JsonObject {
  const parts = format.partsOf(turn)
  const results = parts.filter(format.resultOf)
  if (results.every((part, at) => part === parts[at])) return turn
  return { ...turn, [format.fields.parts]: [...results, ...parts.filter((part) => !format.resultOf(part))] }
}

/** Leaves one system prompt, at the start and under that name. Other system and developer turns become the user's. */
export function withSystemFirst(body: JsonObject, format: BodyFormat): JsonObject {
  const { system } = format.fields
  const hasPrompt = system !== undefined && valuesAt(body, system).some(Boolean)
  const turns = format.turnsOf(body).map((turn, at) => {
    const role = at === 0 && !hasPrompt ? 'system' : 'user'
    return format.roleOf(turn) === 'system' && turn.role !== role ? { ...turn, role } : turn
  })
  return withTurns(body, format, turns)
}

export function withJsonInWords(body: JsonObject, format: BodyFormat): JsonObject {
  const json = format.jsonOf(body)
  if (!json) return body
  let asked = 0
  const turns = format
    .turnsOf(body)
    .map((turn) =>
      format.roleOf(turn) === 'user' ? format.withText(turn, jsonInstruction(json, asked++ === 0)) : turn,
    )
  return withTurns(without(body, ...format.fields.json), format, turns)
}
