import { flag, token } from './option.ts'

/** What Chat Completions and Responses have in common. */
export const OPENAI_OPTIONS = {
  // Sent only beside tools, since it is refused without them.
  parallel_tool_calls: flag(),
  organization: token('org-abc123', { header: 'openai-organization' }),
  project: token('proj_abc123', { header: 'openai-project' }),
}
