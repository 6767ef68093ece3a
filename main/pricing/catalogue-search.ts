// Finds a model in the catalogue. The package's own matching is loose, and a wrong price is worse than none.
import { calcPrice, type MatchLogic, type ModelInfo, waitForUpdate } from '@pydantic/genai-prices'
import { readPrice } from './catalogue-price.ts'
import type { CatalogueEntry } from './catalogue.ts'

/** Vendors that make the models that they sell. Where two sell one model, the first has its list price. */
const MAKERS = [
  'anthropic',
  'openai',
  'google',
  'x-ai',
  'deepseek',
  'mistral',
  'moonshotai',
  'minimax',
  'zai',
  'zhipuai',
  'cohere',
  'perplexity',
  'voyageai',
  'meta',
]

/** Vendors' own hosts that the catalogue's patterns do not cover whole. */
const OTHER_HOSTS = new Map([
  ['https://api.moonshot.ai', 'moonshotai'],
  ['https://api.together.ai', 'together'],
])

/** An ending that names a release or a mode of the same model, as `-distill-qwen-7b` does not. */
const RELEASE = /[-@](?:\d{3,8}|\d\d-\d{2,4}|latest|preview|exp|thinking)$/

const LONGEST_ID = 200

// No update is ever asked for, so this is the data in the package.
const PROVIDERS = (await waitForUpdate()) ?? []

const HOSTS = PROVIDERS.map(({ id, api_pattern }) => ({ id, pattern: new RegExp(`^(?:${api_pattern})`) }))

function namesIn(match: MatchLogic): string[] {
  if ('or' in match) return match.or.flatMap(namesIn)
  if ('and' in match) return match.and.flatMap(namesIn)
  return 'regex' in match ? [] : Object.values(match)
}

/** The maker of each model, by every name that the catalogue has for it. */
const MAKER_BY_NAME = new Map(
  MAKERS.toReversed().flatMap((maker) =>
    (PROVIDERS.find(({ id }) => id === maker)?.models ?? [])
      .flatMap(({ id, match }) => [id, ...namesIn(match)])
      .map((name) => [name.toLowerCase(), maker] as const),
  ),
)

function vendorAt(base_url: string): string | undefined {
  const url = URL.parse(base_url)
  if (!url) return undefined
  // A pattern must cover the whole host. With no dots left in the path, it cannot find a host's name there.
  const address = url.origin + url.pathname.replaceAll('.', '_')
  const host = HOSTS.find(({ pattern }) => (pattern.exec(address)?.[0].length ?? 0) >= url.origin.length)
  return host?.id ?? OTHER_HOSTS.get(url.origin)
}

function makerOf(id: string): string | undefined {
  return MAKER_BY_NAME.get(id) ?? (RELEASE.test(id) ? makerOf(id.replace(RELEASE, '')) : undefined)
}

function soldBy(providerId: string | undefined, id: string): ModelInfo | undefined {
  return providerId === undefined ? undefined : calcPrice({}, id, { providerId })?.model
}

export function findEntry(base_url: string, model_id: string, now: number): CatalogueEntry | null {
  if (model_id.length > LONGEST_ID) return null
  const id = model_id.toLowerCase().replace(/^models\//, '')
  const own = soldBy(vendorAt(base_url), id)
  if (own) return { source: 'catalogue', price: readPrice(own, now), context_window: own.context_window ?? null }

  const bare = id.slice(id.lastIndexOf('/') + 1)
  const listed = soldBy(makerOf(bare), bare)
  if (!listed) return null
  const price = readPrice(listed, now)
  // That a maker gives a model away says nothing of what others charge for it.
  return { source: 'list_price', price: price?.input ? price : null, context_window: listed.context_window ?? null }
}
