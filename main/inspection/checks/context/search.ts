// Grows the prompt towards a goal, until the endpoint refuses it or cuts it.
import { namedWindow } from '#main/client/fitting/named-limit.ts'
import { debugRecordOf } from '#main/protocols/driver/endpoint-error.ts'
import { Unaffordable } from '../../allowance.ts'
import { type Cut, cutIn, sizeToConfirm } from './cuts.ts'
import { ANSWER_TOKENS, CONTROL_SIZES, type Step, type Steps } from './steps.ts'

const GROWTH = 4
/** A prompt that grows by less would tell no more than the one before. */
const LEAST_GROWTH = 1.5
/** The most tokens that a tokenizer makes of one of our words. */
export const HIGHEST_RATE = 8

/** The longest prompt to send to a window, with room for the answer and for an error in our count. */
const longestPromptFor = (window: number): number => Math.floor(window * 0.96) - ANSWER_TOKENS

/** The lengths of the prompts after the controls, shortest first. */
export function promptLengthsFor(window: number): number[] {
  const lengths: number[] = []
  for (let tokens = longestPromptFor(window); tokens > CONTROL_SIZES[1] * LEAST_GROWTH; tokens /= GROWTH)
    lengths.unshift(Math.round(tokens))
  return lengths
}

/** The search for the window. Its findings stay readable after `run` has thrown. */
export class Search {
  cut: Cut | undefined
  /** A prompt that looked cut, and that no second one has explained. */
  suspect: Step | undefined
  /** The shortest prompt that was refused. */
  refused: Step | undefined
  /** The window that two refusals have named. */
  named: number | undefined
  /** The longest prompt that was taken with no sign of a cut. */
  taken: Step
  readonly #steps: Steps

  /** `steps` must have sent its control prompts. */
  constructor(steps: Steps) {
    this.#steps = steps
    this.taken = steps.all.at(-1) as Step
  }

  async run(goal: number): Promise<void> {
    const steps = this.#steps
    const lengths = promptLengthsFor(goal)
    for (const tokens of lengths) {
      const size = steps.sizeOf(tokens)
      if (size < this.taken.size * (tokens === lengths.at(-1) ? 1.05 : LEAST_GROWTH)) continue
      if (!steps.canAfford(size)) await this.#tryLongestAffordable(size)
      else await this.#try(size)
      if (this.cut) return
      if (this.refused) return this.#findLimit(this.refused)
    }
  }

  /** Throws `Unaffordable`, unless a prompt within the cap finds the limit. */
  async #tryLongestAffordable(size: number): Promise<void> {
    while (size >= this.taken.size * LEAST_GROWTH && !this.#steps.canAfford(size)) size *= 0.9
    if (size >= this.taken.size * LEAST_GROWTH) await this.#try(size)
    if (!this.cut && !this.refused) throw new Unaffordable()
  }

  async #findLimit(first: Step): Promise<void> {
    const steps = this.#steps
    const named = this.#windowNamedIn(first)
    if (named) {
      // A second refusal must name the same number. One that changes is the prompt's length, not the window.
      const second = await this.#try(first.size * (steps.canAfford(first.size * 1.1) ? 1.1 : 1))
      if (this.#windowNamedIn(second) === named) {
        this.named = named
        // It may still cut prompts that are shorter than it refuses.
        const size = steps.sizeOf(longestPromptFor(named))
        if (size > this.taken.size * 1.2 && size < first.size) await this.#try(size)
        return
      }
    }
    while (!this.cut && this.refused && this.taken.size < this.refused.size * 0.92 - 20)
      await this.#try((this.taken.size + this.refused.size) / 2)
    if (!this.cut && steps.all.filter(({ refusal }) => refusal).length < 2) await this.#try(first.size)
  }

  /** A relay may quote a window other than the one that it enforces. */
  #windowNamedIn({ refusal, size, tokens }: Step): number | undefined {
    const named = namedWindow(debugRecordOf(refusal)?.said ?? '') ?? 0
    const at_most = (this.#steps.isCounted ? tokens * 1.15 : size * HIGHEST_RATE) + ANSWER_TOKENS
    return named >= this.taken.size * 0.9 && named <= at_most ? named : undefined
  }

  async #try(size: number): Promise<Step> {
    const steps = this.#steps
    const step = await steps.send(size)
    if (step.refusal) {
      if (step.size < (this.refused?.size ?? Infinity)) this.refused = step
      return step
    }
    const confirming = sizeToConfirm(steps, step, this.taken)
    if (confirming) {
      this.suspect = step
      const second = await steps.send(confirming)
      this.cut = cutIn(steps, step, second, this.taken)
      if (this.cut) return step
      if (!second.refusal) this.suspect = undefined
    }
    // One backend of a relay may take what another has refused.
    if (this.refused && step.size >= this.refused.size * 0.99) this.refused = undefined
    if (!step.is_underbilled || confirming) steps.learnFrom(step)
    if (step.size > this.taken.size) this.taken = step
    return step
  }
}
