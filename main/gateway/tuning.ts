// Agents send tuning that nobody chose, and the next vendor may refuse it.
import { refusesJsonMode } from '#main/client/judge-reply.ts'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import { debugRecordOf } from '#main/protocols/endpoint-error.ts'
import type { Protocol } from '#main/protocols/protocol.ts'
import { AGENT_ANSWER_TOKENS } from '#main/protocols/serving/tuning.ts'
import type { ModelbayError } from '#shared/errors.ts'
import type { ModelRequest } from '#shared/neutral.ts'

const DROPPABLE = [
  ['temperature', /temperature/i],
  ['top_p', /top_?p\b/i],
  ['top_k', /top_?k\b/i],
  ['reasoning_effort', /reasoning(?!_content)|effort|thinking(?![^\n]*(block|signature))|budget/i],
] as const

const NAMES_THE_LIMIT = /max_?(\w+_?)?tokens|output tokens/i

/** Smaller numbers in a refusal are statuses and the bottoms of ranges. */
const LOWEST_NAMED_LIMIT = 512

type Droppable = (typeof DROPPABLE)[number][0]

interface Lessons {
  refused: Set<string>
  limit?: number
  json_by_prompt?: boolean
}

export interface Tuned {
  request: ModelRequest
  answer_tokens: number | undefined
  json_by_prompt: boolean | undefined
  /** Names of what was changed, for the log. */
  adjusted: string[]
}

/** What each model has refused, for as long as this process runs and its configuration stays. */
export class RefusedTuning {
  readonly #lessons = new Map<string, Lessons>()

  /** The client's tuning over the model's, within the protocol's range, the model's limit and what has been learned. */
  tune(asked: ModelRequest, snapshot: ModelSnapshot, protocol: Protocol): Tuned {
    const lessons = this.#lessons.size > 0 ? this.#lessons.get(keyOf(snapshot)) : undefined
    const temperature = asked.temperature ?? snapshot.temperature ?? undefined
    const wanted = Math.min(asked.max_output_tokens ?? Infinity, snapshot.max_output_tokens ?? Infinity)
    const usual = protocol.needs_token_limit ? AGENT_ANSWER_TOKENS : undefined
    const isCapped = lessons?.limit !== undefined && (wanted < Infinity ? lessons.limit < wanted : usual !== undefined)
    const limit = isCapped ? lessons.limit : wanted
    const request = {
      ...asked,
      temperature: temperature && Math.min(temperature, protocol.max_temperature),
      max_output_tokens: limit === Infinity ? undefined : limit,
      cache: Boolean(asked.tools?.length),
    }
    const adjusted: string[] = isCapped ? ['max_output_tokens'] : []
    for (const [field] of DROPPABLE) {
      if (request[field] === undefined || !lessons?.refused.has(lessonOf(field, request))) continue
      adjusted.push(field)
      request[field] = undefined
    }
    return { request, answer_tokens: usual, json_by_prompt: lessons?.json_by_prompt, adjusted }
  }

  /** Whether the refusal has taught something that makes sending again worthwhile. */
  learn(error: ModelbayError, { request, answer_tokens, json_by_prompt }: Tuned, snapshot: ModelSnapshot): boolean {
    if (error.code !== 'MODEL_INVALID_REQUEST') return false
    const said = debugRecordOf(error)?.said ?? ''
    const lessons = this.#lessons.get(keyOf(snapshot)) ?? { refused: new Set() }
    const refused = DROPPABLE.find(([field, named]) => request[field] !== undefined && named.test(said))
    // A reasoning budget comes on top of the usual room, so the limit that was sent may be higher than that.
    const limit = limitNamedIn(said, request.max_output_tokens ?? (answer_tokens ? Infinity : 0))
    if (request.json && !json_by_prompt && refusesJsonMode(error)) lessons.json_by_prompt = true
    else if (limit) lessons.limit = limit
    else if (refused) lessons.refused.add(lessonOf(refused[0], request))
    else return false
    this.#lessons.set(keyOf(snapshot), lessons)
    return true
  }
}

/** A model that refuses one effort, such as `none`, often takes the others. */
function lessonOf(field: Droppable, request: ModelRequest): string {
  return field === 'reasoning_effort' ? `${field} ${request[field]}` : field
}

function keyOf({ id, security_revision }: ModelSnapshot): string {
  return `${id} ${security_revision}`
}

function limitNamedIn(said: string, sent: number): number | undefined {
  if (!NAMES_THE_LIMIT.test(said) || /budget/i.test(said)) return undefined
  // Digits inside a model's name or a request's id are no limit.
  const numbers = [...said.matchAll(/(?<![\w.-])\d{1,3}(?:,\d{3})+(?![\w-])|(?<![\w.-])\d+(?![\w-])/g)].map(
    ([digits]) => Number(digits.replaceAll(',', '')),
  )
  const named = Math.min(...numbers.filter((number) => number >= LOWEST_NAMED_LIMIT && number < sent))
  return named === Infinity ? undefined : named - Number(/exclusive/i.test(said))
}
