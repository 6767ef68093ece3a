// Decides which optional fields a refusal is about, and whether a mend may leave them out.
import { sets } from '#main/protocols/options/options.ts'
import { anyOf } from '#main/protocols/reading/error-rules.ts'
import { objects } from '#main/protocols/reading/loose.ts'
import { plainName, valuesAt } from '#main/protocols/sending/paths.ts'
import type { MendValue } from '#shared/mends.ts'
import { complaintIn, isOptionalByValue, leafOf, OptionalFields } from './named-fields.ts'
import type { Inspected, Refusal } from './refusal.ts'

export const UNSUPPORTED = anyOf(
  /unknown|unsupported|unrecogni[sz]ed|unexpected|\bextra[_ ]|additional propert|deprecated|no longer|cannot find field/,
  /(?:\bnot|n't) (?:\w+ )?(?:support|allow|permit|implement|accept|recogni|available|enabled|expected|a (?:valid|known) (?:param|field|arg))/,
  /不支持|未知|无法识别|不允许/,
)

/** Such an error quotes a tool's parameters, which may have any name. */
export const ABOUT_A_SCHEMA =
  /invalid (?:json )?schema|schema (?:for|of|must)|input_?schema|\bparameters(?:\.|\W{1,2}properties)/i

/** The field exists, but not with this value or beside some other field. */
const CONDITIONAL =
  /value|variant|\btype\b|\b(?:when|while|if|unless|both|together|only|without|mode)\b|\bwith (?!this|the (?:\w+ )?model|model)/i
/** The client's own mistake, which is reported to it and not mended. */
const WRONG_TYPE =
  /(?:must|should) be (?:an? |of type )(?:valid )?(?:number|integer|string|boolean|array|list|object)(?! (?:between|in|from|less|greater))|invalid[_ ]type/i
/** An error about a conversation's turns may mention a setting without refusing it. */
const ABOUT_THE_HISTORY = /\b(?:messages|input|contents)\W{1,2}\d|passed back|assistant (?:\w+ ){0,2}message/i
const NAMES_A_FIELD = /param|argument|field|extra|deprecated|unknown name|参数/i
const LISTS_ALL = /extra_forbidden|extra inputs|arguments supplied|unknown name|parameters:|were unexpected|key\(s\)/i

const SAMPLING = /^(?:temperature|top[pk])$/
const LIMIT = /^max\w*tokens$/
const THINKING = /^(?:reasoning(?:effort)?|effort|(?:enable)?thinking(?:config|budget|level)?|budgettokens)$/
/** Hints that may be left out whatever is wrong with their value, since the answer means the same without them. */
const HINTS = anyOf(
  SAMPLING,
  THINKING,
  /^(?:stop(?:sequences)?|\w+penalty|minp|seed|include|includethoughts|summary|display|verbosity|truncation|detail|strict)$/,
  /^(?:servicetier|promptcache\w+|cachecontrol|ttl|user|safetyidentifier|metadata|paralleltoolcalls|streamoptions|contextmanagement)$/,
)

/** The fields that refusals describe in words rather than by name. */
const DESCRIPTIONS: [words: RegExp, names: string[]][] = [
  [/\btemperature\b|温度/i, ['temperature']],
  [/\btop[_ -]?p\b/i, ['top_p']],
  [/\btop[_ -]?k\b/i, ['top_k']],
  [/\bstop[_ ]?(?:sequence|word|string|token)s?\b|^stop\b|停止(?:词|序列)/im, ['stop', 'stop_sequences']],
  [/(?:reasoning|thought|thinking) summar/i, ['summary', 'include_thoughts', 'display']],
  [/encrypted (?:content|reasoning) is not/i, ['include']],
  [/clear_thinking|context management/i, ['context_management']],
  [/prompt caching/i, ['cache_control']],
  [/parallel (?:tool|function) call/i, ['parallel_tool_calls']],
  [/penalty/i, ['presence_penalty', 'frequency_penalty']],
  [/\beffort\b/i, ['reasoning_effort', 'effort']],
]
const DESCRIBES_THINKING = /\b(?:reasoning|thinking)\b(?![^\n]{0,300}(?:block|signature|item))|\bbudget\b|思考/i

const nameOf = (path: string): string => plainName(leafOf(path))

/** Each candidate is a list of paths to leave out together. */
function fieldsNamed({ said, body, format }: Refusal): string[][] {
  const fields = new OptionalFields(body)
  const complaint = complaintIn(said)
  const described = DESCRIPTIONS.filter(([words]) => words.test(complaint)).map(([, names]) => names)
  if (DESCRIBES_THINKING.test(complaint)) described.push(format.fields.thinking)
  const meant = described.map((names) =>
    names.flatMap((name) => fields.at(name)).filter((path) => HINTS.test(nameOf(path))),
  )
  return [...fields.namedIn(said), ...meant].filter((paths) => paths.length > 0)
}

export function setsThinking({ own }: Pick<Refusal, 'own'>): boolean {
  const inExtraBody = /"(?:enable_)?thinking|"reasoning/.test(JSON.stringify(own.extra_body ?? {}))
  return inExtraBody || (own.reasoning_effort ?? own.reasoning_budget ?? own.thinking) !== undefined
}

/** The user's option that puts this field in the body, if any does. */
function optionBehind(path: string, { own }: Refusal): string | undefined {
  const name = nameOf(path)
  if (own.extra_body !== undefined && sets(own.extra_body, path)) return 'extra_body'
  const options = [path, plainName(path).split('.')[0], name].map((key) => plainName(key ?? ''))
  if (THINKING.test(name)) options.push('reasoningeffort', 'reasoningbudget', 'thinking')
  if (path.startsWith('safety')) options.push('safetythreshold')
  const keys = Object.keys(own)
  return options.map((option) => keys.find((key) => plainName(key) === option)).find(Boolean)
}

/** The first field that is named is the one refused. If that is the user's, no other is left out in its place. */
function permitted(candidates: string[][], refusal: Refusal): string[][] {
  const { said, format } = refusal
  const isElsewhere = ABOUT_THE_HISTORY.test(said) && !LISTS_ALL.test(said)
  const relevant = candidates.filter(([path]) => !isElsewhere || path?.startsWith(`${format.fields.history}.`))
  const firstOwn = relevant.findIndex((paths) => paths.some((path) => optionBehind(path, refusal)))
  return firstOwn < 0 ? relevant : relevant.slice(0, firstOwn)
}

/** Fields that the endpoint does not take with any value. */
export function unknownFields(refusal: Refusal): string[][] {
  const { said, body } = refusal
  const listsAll = LISTS_ALL.test(complaintIn(said))
  if (!listsAll && (CONDITIONAL.test(complaintIn(said)) || ABOUT_A_SCHEMA.test(said))) return []
  // "Not allowed" is also said of a temperature that is out of range.
  const isAboutField = (path: string): boolean => !SAMPLING.test(nameOf(path)) || NAMES_A_FIELD.test(said)
  const named = permitted(new OptionalFields(body).namedIn(said), refusal).filter((paths) => paths.every(isAboutField))
  return listsAll ? [[...new Set(named.flat())]] : named
}

/** Fields that the endpoint does not take with this value, or beside the request's other settings. */
export function refusedValues(refusal: Refusal): string[][] {
  if (WRONG_TYPE.test(refusal.said)) return []
  const isUnsupported = UNSUPPORTED.test(refusal.said)
  const mayGo = (path: string): boolean => HINTS.test(nameOf(path)) || (isUnsupported && !LIMIT.test(nameOf(path)))
  return permitted(fieldsNamed(refusal), refusal).filter((paths) => paths.every(mayGo))
}

/** The setting of the model's own that the refusal is about, which a test suggests to unset. */
export function ownSettingsNamed(refusal: Refusal): string[] {
  if (/\bbeta/i.test(refusal.said) && refusal.own.beta) return ['beta']
  const [[path] = []] = fieldsNamed(refusal)
  if (!path) return []
  if (nameOf(path) === 'temperature' && refusal.temperature !== null) return ['temperature']
  const option = optionBehind(path, refusal)
  return option && option !== 'extra_body' ? [option] : []
}

/** The entries of the client's beta header that the refusal names, or all of them. */
export function namedBetas({ said, headers = {} }: Refusal, all = false): string[] {
  if (!/\bbetas?\b/i.test(said) && !UNSUPPORTED.test(said)) return []
  const betas = Object.entries(headers).flatMap(([name, list]) => (name.endsWith('-beta') ? list.split(',') : []))
  const words = new Set(said.match(/[\w-]+(?:[.=][\w-]+)*/g))
  return betas.map((beta) => beta.trim()).filter((beta) => /^[\w.=-]{1,100}$/.test(beta) && (all || words.has(beta)))
}

const SAMPLING_FIELDS = [
  'temperature',
  'top_p',
  'top_k',
  ...['temperature', 'topP', 'topK'].map((name) => `generationConfig.${name}`),
]

const pathsIn = (value: MendValue): string[] => [value].flat().map(String)

/** A kept mend must not remove JSON mode by removing the object that holds it. */
function holdsJsonMode({ body, format }: Inspected, paths: string[]): boolean {
  return format.fields.json.some(
    (field) => paths.includes(field.split('.')[0] ?? '') && valuesAt(body, field).length > 0,
  )
}

/** The refused values, and the request's other settings, since an endpoint may refuse just one combination. */
export function scopeOfValues(request: Inspected, value: MendValue): unknown {
  const { body, format, stream } = request
  if (holdsJsonMode(request, pathsIn(value))) return undefined
  const values = [...pathsIn(value), ...SAMPLING_FIELDS, ...format.fields.thinking].map((path) => valuesAt(body, path))
  return [values, objects(body.tools).length > 0, Boolean(format.forcedTool(body)), body.stream_options && stream]
}

/**
 * Applies to every request, except for fields that vendors call unsupported when only one value or reasoning level is.
 */
export function scopeOfFields(request: Inspected, value: MendValue): unknown {
  const { body, format } = request
  const paths = pathsIn(value)
  if (holdsJsonMode(request, paths)) return undefined
  const deciding = paths.flatMap((path) => {
    if (SAMPLING.test(nameOf(path))) return format.fields.thinking
    return isOptionalByValue(path) || THINKING.test(nameOf(path)) || path === 'include' ? [path] : []
  })
  return deciding.length === 0 ? '' : deciding.map((path) => valuesAt(body, path))
}
