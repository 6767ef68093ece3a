import type { CheckId } from '#shared/inspection.ts'
import type { Check } from '../check.ts'
import { agents } from './agents.ts'
import { cache } from './cache.ts'
import { context } from './context.ts'
import { hiddenPrompt } from './hidden-prompt.ts'
import { identity } from './identity.ts'
import { image } from './image.ts'
import { limits } from './limits.ts'
import { pdf } from './pdf.ts'
import { schema } from './schema.ts'
import { sdk } from './sdk.ts'
import { speed } from './speed.ts'
import { streaming } from './streaming.ts'
import { system } from './system.ts'
import { tokenCount } from './token-count.ts'
import { tools } from './tools.ts'

export const CHECKS: Record<CheckId, Check> = {
  identity,
  hidden_prompt: hiddenPrompt,
  token_count: tokenCount,
  context,
  cache,
  streaming,
  system,
  limits,
  schema,
  tools,
  image,
  pdf,
  agents,
  sdk,
  speed,
}
