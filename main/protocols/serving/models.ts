import { unescape } from 'node:querystring'
import { objects } from '../reading/loose.ts'
import type { InboundRoute } from './adapter.ts'
import { writeModels } from './openai-replies.ts'

/** Routes `base`, which lists the models, and `base/NAME`. A name may hold slashes, escaped or not. */
export function routeModels(path: string, base: string): InboundRoute | undefined {
  if (path === base) return { operation: 'models' }
  // Unlike decodeURIComponent, `unescape` leaves a stray percent sign as it is.
  return path.startsWith(`${base}/`) ? { operation: 'models', model: unescape(path.slice(base.length + 1)) } : undefined
}

export function writeOpenaiModel(name: string): object {
  return objects(writeModels([name]).data)[0] ?? {}
}
