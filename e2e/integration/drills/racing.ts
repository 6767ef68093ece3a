// What the racing processes and the test that watches them agree on.
import type { ModelRequest } from '#shared/neutral.ts'

export const NAMES = ['a', 'b']
/** The server refuses every model id that begins with this. */
export const BROKEN = 'broken'
export const PROMPT = 'A call, not a probe'
export const CALL: ModelRequest = {
  messages: [{ role: 'user', content: [{ type: 'text', text: PROMPT }] }],
}
