// Agents send tuning that nobody chose, and the next vendor may refuse it.
import { hash } from 'node:crypto'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import { debugRecordOf } from '#main/protocols/driver/endpoint-error.ts'
import type { Protocol } from '#main/protocols/protocol.ts'
import { reasoningBudget, tokenLimit } from '#main/protocols/sending/reasoning-budget.ts'
import { AGENT_ANSWER_TOKENS } from '#main/protocols/serving/tuning.ts'
import type { ModelbayError } from '#shared/errors.ts'
import type { ModelRequest } from '#shared/neutral.ts'
import { refusesJsonMode } from './chat-call.ts'
import { limitNamedIn } from './named-limit.ts'
import QuickLRU from 'quick-lru'

const DROPPABLE = [
  ['temperature', /\btemperature\b|温度/i],
  ['top_p', /\btop_?p\b/i],
  ['top_k', /\btop_?k\b/i],
  ['reasoning_effort', /reasoning(?!_content)|effort|thinking(?![^\n]{0,300}(block|signature))|budget/i],
] as const

type Droppable = (typeof DROPPABLE)[number][0]

/** What had to change for a model to take a request. */
interface Changes {
  dropped?: Droppable[]
  limit?: number
  json_by_prompt?: boolean
}

/** The changes that have worked, by model and tuning, for as long as this process runs. */
export class Lessons extends QuickLRU<string, Changes> {
  constructor() {
    super({ maxSize: 1000 })
  }
}

export interface Tuned {
  request: ModelRequest
  answer_tokens: number | undefined
  json_by_prompt: boolean | undefined
  /** Names of what was changed, for the log. */
  adjusted: string[]
}

/** One call's attempts to find tuning that its model takes. Nothing is kept for other calls until one has succeeded. */
export class Tuning {
  readonly #lessons: Lessons
  #subject: { asked: ModelRequest; snapshot: ModelSnapshot } | undefined
  #changes: Changes = {}
  /** The last refusal. Where it comes again, the change that answered it was beside the point. */
  #lastSaid: string | undefined
  #isTeachable = true
  /** A limit that suits this call's prompt alone. */
  #ownLimit: number | undefined

  constructor(lessons: Lessons) {
    this.#lessons = lessons
  }

  /** The client's tuning over the model's, within the protocol's range, the model's limit and what has been learned. */
  apply(asked: ModelRequest, snapshot: ModelSnapshot, protocol: Protocol): Tuned {
    if (this.#subject?.snapshot !== snapshot) {
      this.#subject = { asked, snapshot }
      this.#changes = (this.#lessons.size > 0 && this.#lessons.get(keyOf(asked, snapshot))) || {}
      this.#lastSaid = this.#ownLimit = undefined
      this.#isTeachable = true
    }
    const { dropped = [], json_by_prompt } = this.#changes
    const cap = this.#ownLimit ?? this.#changes.limit
    const temperature = asked.temperature ?? snapshot.temperature ?? undefined
    const wanted = Math.min(asked.max_output_tokens ?? Infinity, snapshot.max_output_tokens ?? Infinity)
    const usual = protocol.needs_token_limit ? AGENT_ANSWER_TOKENS : undefined
    const isCapped = cap !== undefined && (wanted < Infinity ? cap < wanted : usual !== undefined)
    const limit = isCapped ? cap : wanted
    const request = {
      ...asked,
      temperature: temperature && Math.min(temperature, protocol.max_temperature),
      max_output_tokens: limit === Infinity ? undefined : limit,
      cache: Boolean(asked.tools?.length),
    }
    for (const field of dropped) request[field] = undefined
    const adjusted = [...(isCapped ? ['max_output_tokens'] : []), ...dropped, ...(json_by_prompt ? ['json_mode'] : [])]
    return { request, answer_tokens: usual, json_by_prompt, adjusted }
  }

  /** Whether the refusal suggests a change that makes sending again worthwhile. */
  adaptTo(error: ModelbayError, { request, answer_tokens, json_by_prompt }: Tuned): boolean {
    if (error.code !== 'MODEL_INVALID_REQUEST') return false
    const said = debugRecordOf(error)?.said ?? ''
    if (said === this.#lastSaid) this.#isTeachable = false
    const before = this.#changes
    const [refused] = DROPPABLE.find(([field, named]) => request[field] !== undefined && named.test(said)) ?? []
    // A reasoning budget comes on top of the usual room.
    const usual =
      answer_tokens &&
      tokenLimit(
        { request, answer_tokens },
        reasoningBudget({ request, options: this.#subject?.snapshot.options ?? {} }),
      )
    const named = limitNamedIn(said, request.max_output_tokens ?? usual ?? 0)

    if (request.json && !json_by_prompt && refusesJsonMode(error)) this.#changes = { ...before, json_by_prompt: true }
    else if (named?.dependsOnPrompt) this.#ownLimit = named.limit
    else if (named) this.#changes = { ...before, limit: named.limit }
    else if (refused) this.#changes = { ...before, dropped: [...(before.dropped ?? []), refused] }
    else return false
    this.#lastSaid = said
    return true
  }

  succeeded(): void {
    if (!this.#subject || this.#lastSaid === undefined || !this.#isTeachable) return
    this.#lessons.set(keyOf(this.#subject.asked, this.#subject.snapshot), this.#changes)
  }
}

/** A refusal may be of one value, or of a combination, so a lesson holds only for requests that are tuned alike. */
function keyOf(asked: ModelRequest, { id, security_revision, temperature }: ModelSnapshot): string {
  const { top_p, top_k, reasoning_effort, tools, tool_choice, json } = asked
  const tuning = [asked.temperature ?? temperature, top_p, top_k, reasoning_effort, Boolean(tools), tool_choice, json]
  return hash('sha256', JSON.stringify([id, security_revision, ...tuning]), 'base64')
}
