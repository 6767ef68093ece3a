import agents from './agents.json' with { type: 'json' }
import cache from './cache.json' with { type: 'json' }
import common from './common.json' with { type: 'json' }
import context from './context.json' with { type: 'json' }
import hidden_prompt from './hidden_prompt.json' with { type: 'json' }
import identity from './identity.json' with { type: 'json' }
import image from './image.json' with { type: 'json' }
import limits from './limits.json' with { type: 'json' }
import pdf from './pdf.json' with { type: 'json' }
import schema from './schema.json' with { type: 'json' }
import sdk from './sdk.json' with { type: 'json' }
import speed from './speed.json' with { type: 'json' }
import streaming from './streaming.json' with { type: 'json' }
import system from './system.json' with { type: 'json' }
import token_count from './token_count.json' with { type: 'json' }
import tools from './tools.json' with { type: 'json' }

export const checks = {
  common,
  identity,
  hidden_prompt,
  token_count,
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
