import type { Check } from '../check.ts'
import { say } from '../evidence.ts'

export const system: Check = {
  estimate: () => ({ requests: 0, input_tokens: 0, output_tokens: 0 }),
  run: async () => ({ verdict: 'unknown', sentence: say('failed') }),
}
