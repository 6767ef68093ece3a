import { type Reply, type StreamEvent, textOf, unknownUsage, type Usage } from '#shared/neutral.ts'
import type { Answer } from '#shared/playground.ts'

/** A reply that arrives faster than this came in one piece, and says nothing about the model's speed. */
const MIN_WRITING_MS = 20

const COUNTS = Object.keys(unknownUsage()) as (keyof Usage)[]

/** An answer's tokens and pace over its rounds. Time spent on tools and approval does not count. */
export class UsageMeter {
  #usage: Usage | null = null
  #firstTokenMs: number | null = null
  #askedAt = 0
  #writingSince: number | undefined
  #writingMs = 0
  #writtenTokens = 0

  get reading(): Pick<Answer, 'usage' | 'first_token_ms' | 'tokens_per_second'> {
    const isMeasurable = this.#writingMs >= MIN_WRITING_MS && this.#writtenTokens > 0
    return {
      usage: this.#usage,
      first_token_ms: this.#firstTokenMs,
      tokens_per_second: isMeasurable ? (this.#writtenTokens * 1000) / this.#writingMs : null,
    }
  }

  note(event: StreamEvent, now: number): void {
    if (event.type === 'start') this.#askedAt = now
    else if ('reply' in event) this.#endRound(event.reply, now)
    else if (holdsOutput(event)) {
      this.#writingSince ??= now
      this.#firstTokenMs ??= Math.round(now - this.#askedAt)
    }
  }

  /** Adds the tokens of a request whose events are not noted. */
  count(usage: Usage): void {
    if (COUNTS.some((name) => usage[name] !== null)) this.#usage = sum(this.#usage ?? unknownUsage(), usage)
  }

  #endRound({ usage, content }: Reply, now: number): void {
    this.count(usage)
    if (this.#writingSince !== undefined && usage.output_tokens !== null) {
      // Reasoning that was never shown was done before the first token.
      const hidden = textOf(content, 'reasoning') ? 0 : (usage.reasoning_tokens ?? 0)
      this.#writtenTokens += usage.output_tokens - hidden
      this.#writingMs += now - this.#writingSince
    }
    this.#writingSince = undefined
  }
}

function holdsOutput(event: StreamEvent): boolean {
  if (event.type === 'block_delta') return event.delta !== ''
  return 'block' in event && ('text' in event.block ? event.block.text !== '' : event.block.type === 'tool_call')
}

function sum(earlier: Usage, added: Usage): Usage {
  const total = { ...earlier }
  for (const name of COUNTS) {
    const count = added[name]
    if (count !== null) total[name] = (total[name] ?? 0) + count
  }
  return total
}
