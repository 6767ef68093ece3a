// Honest endpoints with every oddity that could be taken for a fault. It knows nothing of the checks' prompts.
import { capable } from '#e2e/support/contract-server/capable.ts'
import { type Answer, PROTOCOL_IDS, type RecordedRequest, type Scripted } from '#e2e/support/contract-server/index.ts'
import { PROTOCOLS } from '#main/protocols/table.ts'
import type { ModelRequest } from '#shared/neutral.ts'

const adapters = new Map(await Promise.all(PROTOCOLS.map(async (one) => [one.id, await one.loadAdapter()] as const)))

/** An id that is asked for, and the names that its honest servers give. */
const KNOWN = {
  'gpt-4o': ['gpt-4o', 'gpt-4o-2024-08-06', 'openai/gpt-4o'],
  'claude-sonnet-4-5': [
    'claude-sonnet-4-5-20250929',
    'anthropic/claude-sonnet-4.5',
    'us.anthropic.claude-sonnet-4-5-20250929-v1:0',
  ],
  'gemini-2.5-flash': ['gemini-2.5-flash', 'models/gemini-2.5-flash', 'google/gemini-2.5-flash'],
  'deepseek-chat': ['deepseek-chat', 'deepseek/deepseek-chat'],
}
const UNKNOWN = { 'my-finetune': ['my-finetune', '/models/ft-v3.Q4_K_M.gguf'], 'prod-eu': ['gpt-4o-mini-2024-07-18'] }
const BABBLE = 'the of and a to in is that it was for on are as with they at be this from'.split(' ')

function randomOf(seed: number) {
  let state = seed * 2_654_435_761
  const next = () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32
  next()
  return { next, pick: <Item>(items: readonly Item[]) => items[Math.floor(next() * items.length)] }
}

export function honestTraits(seed: number) {
  const { next, pick } = randomOf(seed)
  const isKnown = next() < 0.6
  const [id, names] = pick(Object.entries(isKnown ? KNOWN : UNKNOWN))
  return {
    seed,
    protocol: PROTOCOL_IDS[seed % 4],
    id,
    name: pick(names),
    /** Tokens for a word. An unknown model may count bytes. */
    density: pick(isKnown ? [1, 1.1, 1.35] : [1, 1.6, 4.5]),
    template: pick([0, 8, 30, 120]),
    window: pick([700, 2048, 4096, 6000]),
    is_claimed: next() < 0.7,
    names_window: next() < 0.6,
    skill: pick(['able', 'forgetful', 'parrot', 'babbler', 'terse']),
    reasoning: pick(['none', 'none', 'shown', 'hidden']),
    /** `unbilled` leaves a cached prefix out of the count altogether. */
    cache: pick(['none', 'reported', 'written', 'unbilled']),
    has_usage: next() < 0.85,
    rate_limited_share: pick([0, 0, 0.15]),
  }
}

const piecesOf = (text: string): string[] => text.match(/\s*(?:\w+|[^\w\s])/g) ?? []

function instanceOf(schema): unknown {
  if (schema?.const !== undefined || schema?.enum) return schema.const ?? schema.enum[0]
  if (schema?.type === 'array') return Array.from({ length: schema.minItems ?? 0 }, () => instanceOf(schema.items))
  if (/integer|number/.test(schema?.type)) return schema.minimum ?? 1
  if (schema?.type === 'string' || schema?.type === 'boolean') return schema.type === 'boolean' || 'example'
  return Object.fromEntries(Object.entries(schema?.properties ?? {}).map(([name, inner]) => [name, instanceOf(inner)]))
}

function promptOf({ system = '', messages, tools }: ModelRequest): string[] {
  const blocks = messages
    .flatMap(({ content }) => content)
    .flatMap((block) => (block.type === 'tool_result' ? block.content : [block]))
  const texts = blocks.map((block) =>
    'text' in block ? block.text : 'source' in block ? ' seen'.repeat(90) : JSON.stringify(block.input),
  )
  return piecesOf([system, JSON.stringify(tools) ?? '', ...texts].join(' '))
}

export function honestModel(traits: ReturnType<typeof honestTraits>): (sent: RecordedRequest) => Scripted | undefined {
  const { next, pick } = randomOf(traits.seed + 1000)
  const tokensIn = (pieces: unknown[]) => Math.round(pieces.length * traits.density)
  let lastPrompt: string[] = []

  function wordsFor(request: ModelRequest, prompt: string[], sent: RecordedRequest): Answer {
    const { tools = [], tool_choice, json } = request
    const forced = tool_choice === 'required' ? tools[0] : tools.find(({ name }) => name === tool_choice?.name)
    if (forced) return { tool_calls: [{ id: 'call_1', name: forced.name, input: instanceOf(forced.parameters) }] }
    if (json) return { text: JSON.stringify(instanceOf(json.schema)) }
    const markers = prompt.filter((piece) => /K\d{7}/.test(piece))
    const able = traits.skill === 'able' && capable(sent)?.answer
    if (able) return { ...able, reasoning: undefined }
    if (traits.skill === 'parrot') return { text: prompt.slice(-150).join('') }
    if (traits.skill === 'babbler') return { text: Array.from({ length: 300 }, () => pick(BABBLE)).join(' ') }
    const recalled = traits.skill === 'terse' ? [] : markers.filter(() => traits.skill === 'able' || next() < 0.6)
    return { text: recalled.join(' ') || 'I cannot say.' }
  }

  function inputOf(prompt: string[], wantsCache: boolean) {
    const differsAt = prompt.findIndex((piece, at) => piece !== lastPrompt[at])
    const cached = tokensIn(prompt.slice(0, differsAt < 0 ? -1 : differsAt))
    const input = tokensIn(prompt) + traits.template
    const isRead = cached > 256
    lastPrompt = prompt
    if (traits.cache === 'unbilled') return { input: Math.max(1, input - cached - traits.template) }
    if (traits.cache === 'none' || input < 1024) return { input }
    return {
      input,
      cache_read: isRead ? cached : 0,
      cache_write: traits.cache === 'written' && wantsCache && !isRead ? input - 4 : undefined,
    }
  }

  return (sent) => {
    if (sent.method !== 'POST') return undefined
    if (next() < traits.rate_limited_share) return { error: { status: 429 }, headers: { 'retry-after-ms': '1' } }
    const { request } = adapters.get(sent.protocol).read(sent.body)
    const prompt = promptOf(request)
    const size = tokensIn(prompt) + traits.template
    if (size > traits.window) {
      const named = `prompt is too long: ${size} tokens > ${traits.window} maximum`
      return {
        error: {
          status: 400,
          message: traits.names_window ? named : 'Your input exceeds the context window of this model.',
        },
      }
    }

    const limit = request.max_output_tokens ?? Infinity
    const reasoning = traits.reasoning === 'none' ? 0 : Math.min(limit, 260)
    const { text = '', tool_calls } = wordsFor(request, prompt, sent)
    const stopAt = Math.min(...(request.stop ?? []).map((stop) => text.indexOf(stop)).filter((at) => at >= 0))
    const pieces = piecesOf(text.slice(0, stopAt))
    const said = pieces.slice(0, Math.floor((limit - reasoning) / traits.density))
    const isCut = said.length < pieces.length || reasoning === limit
    const output = reasoning + tokensIn(said) + (tool_calls && !isCut ? 12 : 0)
    const input = inputOf(prompt, JSON.stringify(sent.body).includes('cache_control'))
    return {
      answer: {
        model: traits.name,
        text: said,
        tool_calls: isCut ? [] : tool_calls,
        reasoning: traits.reasoning === 'shown' ? ' hmm'.repeat(Math.round(reasoning / traits.density)) : undefined,
        stop: isCut ? 'max_tokens' : undefined,
        // Some relays count hidden reasoning as output without saying so.
        usage: traits.has_usage ? { ...input, output, reasoning: traits.seed % 3 ? reasoning : undefined } : null,
      },
    }
  }
}
