import type { Check } from '../check.ts'
import { checkCapability } from './capability.ts'

export const pdf: Check = {
  estimate: () => ({ requests: 1, input_tokens: 1600, output_tokens: 10 }),
  run: (session) => checkCapability(session, 'pdf'),
}
