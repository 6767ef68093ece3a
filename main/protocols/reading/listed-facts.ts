// What an entry in an endpoint's list of models says of its model. Whatever is malformed or absurd is left out.
import { type Ability, isAmount, isTokenCount, type StatedFacts } from '#shared/facts.ts'
import type { JsonObject } from '#shared/json.ts'
import type { Price, TokenRates } from '#shared/prices.ts'
import { object, string } from './loose.ts'

/** Dollars for a million tokens. More than this means that the list uses another unit than its fields suggest. */
const MAX_LISTED_RATE = 2000
/** Dollars for a request or a search. */
const MAX_LISTED_FEE = 10

const PER_TOKEN = 1_000_000
const PER_MILLION = 1
const CENTS_PER_100_MILLION = 1 / 10_000

const DECIMAL = /^\d{1,20}(?:\.\d{1,30})?(?:e-?\d{1,2})?$/i

export function readListedFacts(entry: JsonObject): StatedFacts {
  return defined({ ...readLimits(entry), price: readPrice(entry), ...readAbilities(entry) })
}

function defined<Fields extends object>(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Fields
}

/** A local server may run a model with less than it was trained for, so only the window that it serves counts. */
function readLimits(entry: JsonObject): StatedFacts {
  const top_provider = object(entry.top_provider)
  const windows = [
    entry.loaded_context_length, // LM Studio
    object(entry.meta).n_ctx, // llama.cpp
    entry.max_model_len, // vLLM, SGLang
    entry.context_length, // OpenRouter, Together, Fireworks, Moonshot, xAI
    top_provider.context_length,
    entry.context_window, // Groq, Vercel
    entry.max_input_tokens, // Anthropic
    entry.inputTokenLimit, // Gemini
    entry.state === undefined && entry.max_context_length, // Mistral. With a `state`, it is LM Studio's trained size.
  ]
  const outputs = [
    top_provider.max_completion_tokens,
    entry.max_completion_tokens, // Groq
    entry.max_output_tokens,
    entry.outputTokenLimit,
    // Without a field for the window beside it, `max_tokens` may be the window.
    (entry.max_input_tokens ?? entry.context_window) !== undefined && entry.max_tokens,
  ]
  return { context_window: windows.find(isTokenCount), max_output: outputs.find(isTokenCount) }
}

function readAbilities(entry: JsonObject): Record<Ability, boolean | undefined> {
  const first = (...values: unknown[]): boolean | undefined => values.find((value) => typeof value === 'boolean')
  const capabilities = object(entry.capabilities)
  const supported = (capability: unknown): unknown => object(capability).supported
  const inputs = object(entry.architecture).input_modalities ?? entry.input_modalities
  return {
    image: first(
      lists(inputs, 'image'),
      supported(capabilities.image_input), // Anthropic
      capabilities.vision, // Mistral
      entry.supports_image_in, // Moonshot
      entry.supports_image_input, // Fireworks
      entry.type === 'vlm' || undefined, // LM Studio
    ),
    // OpenRouter reads a PDF for any model, so a missing `file` is no refusal.
    pdf: first(lists(inputs, 'file') || undefined, supported(capabilities.pdf_input)),
    audio: first(lists(inputs, 'audio'), capabilities.audio),
    tools: first(
      lists(entry.supported_parameters, 'tools'),
      capabilities.function_calling,
      entry.supports_tools,
      // LM Studio gives tools to the other models through their prompt.
      lists(entry.capabilities, 'tool_use') || undefined,
    ),
    search: first(
      supported(object(capabilities.server_tools).web_search),
      lists(entry.supported_parameters, 'web_search_options') || undefined,
    ),
  }
}

/** Undefined where there is no list of words to go by. */
function lists(list: unknown, word: string): boolean | undefined {
  return Array.isArray(list) && list.some((item) => typeof item === 'string') ? list.includes(word) : undefined
}

function readPrice(entry: JsonObject): Price | undefined {
  if ('prompt_text_token_price' in entry) return readXaiPrice(entry)
  const pricing = object(entry.pricing)
  if ((string(pricing.currency) || 'USD').toUpperCase() !== 'USD') return undefined
  if ('hourly' in pricing) {
    // Together lists a model that is rented by the hour with a token price of 0.
    const rates = ratesOf(PER_MILLION, pricing.input, pricing.output, { cache_read: pricing.cached_input })
    return rates && rates.input + rates.output > 0 ? rates : undefined
  }
  // OpenRouter's names, then Vercel's, whose amounts are text. As numbers, those could be in any unit.
  const input = pricing.prompt ?? string(pricing.input)
  const rates = ratesOf(PER_TOKEN, input, pricing.completion ?? string(pricing.output), {
    cache_read: pricing.input_cache_read,
    cache_write: pricing.input_cache_write,
    cache_write_1h: pricing.input_cache_write_1h,
    reasoning: pricing.internal_reasoning,
    input_audio: pricing.audio,
  })
  const fee = (value: unknown): number | undefined =>
    (pricing.prompt ? amountOf(value, 1, MAX_LISTED_FEE) : 0) || undefined
  return rates && defined({ ...rates, per_request: fee(pricing.request), per_search: fee(pricing.web_search) })
}

function readXaiPrice(entry: JsonObject): Price | undefined {
  const [usual, long] = ['', '_long_context'].map((suffix) =>
    ratesOf(
      CENTS_PER_100_MILLION,
      entry[`prompt_text_token_price${suffix}`],
      entry[`completion_text_token_price${suffix}`],
      {
        cache_read: entry[`cached_prompt_text_token_price${suffix}`],
      },
    ),
  )
  const threshold = entry.long_context_threshold
  return usual && long?.input && isTokenCount(threshold)
    ? { ...usual, tiers: [{ above: threshold - 1, ...long }] }
    : usual
}

/** A 0 among the `others` is left out, since lists write it for a rate that does not apply. */
function ratesOf(
  unit: number,
  listedInput: unknown,
  listedOutput: unknown,
  others: { [Rate in keyof TokenRates]?: unknown },
): TokenRates | undefined {
  const [input, output] = [amountOf(listedInput, unit), amountOf(listedOutput, unit)]
  if (input === undefined || output === undefined) return undefined
  const rates = Object.entries(others).map(([name, value]) => [name, amountOf(value, unit) || undefined] as const)
  return { input, output, ...defined(Object.fromEntries(rates)) }
}

function amountOf(value: unknown, unit: number, max = MAX_LISTED_RATE): number | undefined {
  const number = typeof value === 'string' && DECIMAL.test(value) ? Number(value) : value
  // Rounded, since 0.0000008 times a million is not quite 0.8.
  const amount = typeof number === 'number' ? Number((number * unit).toPrecision(12)) : undefined
  return isAmount(amount, max) ? amount : undefined
}
