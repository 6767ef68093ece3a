import { emptinessOf, refusesJsonMode } from '#main/client/judge-reply.ts'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import { isLoopback } from '#main/net/address.ts'
import { embed } from '#main/protocols/embed.ts'
import { EndpointError } from '#main/protocols/endpoint-error.ts'
import type { Endpoint, Supervision } from '#main/protocols/exchange.ts'
import { generate } from '#main/protocols/generate.ts'
import { asModelbayError, ModelbayError } from '#shared/errors.ts'
import type { Capability } from '#shared/verification.ts'
import { ProbeClock } from './probe-clock.ts'
import type { ProbeStep } from './probe-plan.ts'
import type { Probe, Subject } from './probes.ts'

const ROOMY_TOKENS = 4096

/** How a 400 says that the limit was too low, as opposed to refusing the limit's field. */
const LIMIT_TOO_LOW =
  /(limit|max\w*tokens).{0,60}(was reached|too (low|small)|at least|greater than|minimum)|higher max\w*tokens|below minimum|max completion tokens reached|json_validate_failed/is

export interface Finding {
  capability: Capability
  /** The failure itself, whose debug record can suggest a remedy. */
  error?: ModelbayError
}

/** One test of one model. It remembers what earlier probes learned about the room and time that the model needs. */
export class Examination {
  readonly #snapshot: ModelSnapshot
  readonly #clock: ProbeClock
  readonly #signal: AbortSignal
  #roomy = false
  #jsonByPrompt = false
  #requestId: string | null = null

  constructor(snapshot: ModelSnapshot, signal: AbortSignal, timeout_ms?: number) {
    this.#snapshot = snapshot
    this.#signal = signal
    this.#clock = new ProbeClock({ loopback: isLoopback(new URL(snapshot.base_url).hostname), timeout_ms })
  }

  async run({ probe, key }: ProbeStep, endpoint: Endpoint): Promise<Finding> {
    // A large pool is no reason for a healthy endpoint to run out of time.
    if (probe.optional || key > 0) this.#clock.renew()
    for (;;) {
      this.#requestId = null
      const started = performance.now()
      const error = await probe.run(this.#subject(probe, endpoint)).then(() => undefined, asModelbayError)
      if (error && this.#adaptTo(error, probe)) continue
      const request_id = this.#requestId ?? error?.details.request_id ?? null
      const capability: Capability = {
        id: probe.id,
        ...(key > 0 && { key_position: key + 1 }),
        success: !error,
        error_code: error?.code ?? null,
        latency_ms:
          error?.code === 'MODEL_VERIFICATION_DEADLINE_EXCEEDED' ? null : Math.round(performance.now() - started),
        request_id,
        error: error ? { ...error.toJSON(), api_protocol: endpoint.protocol.id, request_id } : null,
      }
      return { capability, error }
    }
  }

  /** The only two reasons to repeat a probe. Each holds once, and for the later probes too. */
  #adaptTo(error: ModelbayError, probe: Probe): boolean {
    const outOfRoom =
      error.code === 'MODEL_OUTPUT_TRUNCATED' || (error instanceof EndpointError && error.refuses(LIMIT_TOO_LOW))
    if (outOfRoom && !this.#roomy) {
      this.#clock.restart()
      return (this.#roomy = true)
    }
    if (probe.id === 'json' && refusesJsonMode(error) && !this.#jsonByPrompt) return (this.#jsonByPrompt = true)
    return false
  }

  #subject(probe: Probe, endpoint: Endpoint): Subject {
    const supervision = (): Supervision => {
      const limits = this.#clock.limitsFor(probe)
      if (!limits) throw new ModelbayError('MODEL_VERIFICATION_DEADLINE_EXCEEDED')
      return { limits, signal: this.#signal }
    }
    return {
      embed: async (text) => {
        this.#requestId = (await embed(endpoint, [text], supervision())).request_id
      },
      ask: async (request, stream = false) => {
        const outcome = await generate(
          endpoint,
          { ...request, temperature: this.#snapshot.temperature ?? undefined },
          {
            ...supervision(),
            stream,
            answer_tokens: this.#roomy ? ROOMY_TOKENS : probe.tokens,
            json_by_prompt: this.#jsonByPrompt,
          },
        )
        this.#requestId = outcome.reply.request_id
        const error = outcome.error ?? emptinessOf(outcome.reply)
        if (error) throw error
        return outcome
      },
    }
  }
}
