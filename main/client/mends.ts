// What to change about a request that an endpoint has refused, so that it is worth sending again.
import type { ModelRequest } from '#shared/neutral.ts'
import { limitNamedIn } from './named-limit.ts'

/** Who is sending: a model's test, the client, or the gateway in one of its two modes. */
export type Sender = 'test' | 'client' | 'translated' | 'passed_on'

/** The fields that decide how a request is fitted. A passed-on request's values may be of any type. */
export type Tuning = { [Field in Exclude<keyof ModelRequest, 'messages' | 'system'>]?: unknown }

/** All that the mends have changed so far. `RequestFitter` applies it to each attempt. */
export interface Changes {
  dropped?: (keyof Tuning)[]
  /** The highest output limit that the model takes. */
  limit?: number
  /** The output that fits beside this one prompt, which says nothing about other requests. */
  prompt_limit?: number
  /** Ask for JSON in the prompt alone, without the native JSON mode. */
  json_by_prompt?: boolean
}

export interface Refusal {
  /** The endpoint's error message. */
  message: string
  /** The caller's tuning, or the model's temperature. It holds none of the model's options, which no mend overrides. */
  wanted: Tuning
  /** The changes that the refused request already had. */
  changes: Changes
  /** The output limit that was sent, or 0 if there was none. */
  limit: number
}

interface Mend {
  /**
   * A test must fail, and suggest an option, where a later call would fail. So it gets no mend that the client lacks.
   */
  senders: readonly Sender[]
  /** Returns the changes to add, or false if this mend does not answer the refusal. */
  changesFor(refusal: Refusal): Changes | false
}

const JSON_MODE =
  /\b(?:response_?(?:format|json_?schema|schema|mime_?type)|json[_ ]?(?:object|schema|mode)|text\W{1,3}format|output_(?:config|format)|structured[_ ]output)/i

/** Agents send tuning that no person chose, so the gateway may leave it out. */
function drop(field: keyof Tuning, pattern: RegExp): Mend {
  return {
    senders: ['translated'],
    changesFor: ({ message, wanted, changes: { dropped = [] } }) =>
      wanted[field] !== undefined &&
      !dropped.includes(field) &&
      pattern.test(message) && { dropped: [...dropped, field] },
  }
}

/** The first mend that answers a refusal is used. */
export const MENDS: readonly Mend[] = [
  {
    senders: ['test', 'client', 'translated'],
    changesFor: ({ message, wanted, changes }) =>
      Boolean(wanted.json) && !changes.json_by_prompt && JSON_MODE.test(message) && { json_by_prompt: true },
  },
  {
    senders: ['translated'],
    changesFor({ message, limit }) {
      const named = limitNamedIn(message, limit)
      return named ? { [named.dependsOnPrompt ? 'prompt_limit' : 'limit']: named.limit } : false
    },
  },
  drop('temperature', /\btemperature\b|温度/i),
  drop('top_p', /\btop_?p\b/i),
  drop('top_k', /\btop_?k\b/i),
  drop('reasoning_effort', /reasoning(?!_content)|effort|thinking(?![^\n]{0,300}(block|signature))|budget/i),
]
