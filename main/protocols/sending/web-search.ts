import type { WebSearch } from '#shared/neutral.ts'
import type { WriteContext } from './request-format.ts'
import { paragraphs } from './turns.ts'

/** Each rule of a search as an instruction, for a vendor that has no field for it. */
const INSTRUCTIONS: Record<keyof WebSearch, (search: WebSearch) => string> = {
  required: () => 'Search the web before you answer.',
  allowed_domains: ({ allowed_domains }) => `Search and cite only these sites: ${allowed_domains?.join(', ')}.`,
  blocked_domains: ({ blocked_domains }) => `Neither use nor cite these sites: ${blocked_domains?.join(', ')}.`,
  max_uses: ({ max_uses }) => `Search the web at most ${max_uses} times.`,
  location: ({ location }) => `For web searches, the user's location is ${JSON.stringify(location)}.`,
}

/** The system prompt, followed by those rules of the request's search that the protocol cannot enforce. */
export function systemWithSearchRules(
  { request: { system, web_search }, note }: WriteContext<object>,
  unenforced: readonly (keyof WebSearch)[],
): string | undefined {
  if (!web_search) return system || undefined
  const rules = unenforced.filter((rule) => web_search[rule] !== undefined)
  for (const rule of rules) note?.('rewritten', `web_search.${rule}`)
  return paragraphs([system ?? '', rules.map((rule) => INSTRUCTIONS[rule](web_search)).join(' ')])
}
