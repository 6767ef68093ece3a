import type { Check } from '../check.ts'
import { checkCapability } from './capability.ts'

export const image: Check = {
  estimate: () => ({ requests: 2, input_tokens: 600, output_tokens: 10 }),
  run: (session) => checkCapability(session, 'image'),
}
