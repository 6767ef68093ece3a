// Tells models apart by their ids alone. Hosts spell one model in many ways, so only what marks another model counts.

const wordsOf = (list: string): string[] => list.split(' ')

const FAMILIES = new Set(
  wordsOf(
    'gpt o claude gemini gemma grok deepseek qwen qwq glm kimi minimax llama mistral mixtral ministral codestral ' +
      'devstral magistral pixtral command sonar nova phi doubao ernie hunyuan yi baichuan internlm granite nemotron mimo',
  ),
)

/** Words that name a sibling. The `o` is that of `gpt-4o`. */
const SIBLINGS = wordsOf(
  'mini nano micro flash flashx lite air small large pro haiku sonnet opus luna terra scout maverick distill oss o',
)

/** Words that name a sibling only in one family. Elsewhere they name a speed or an effort of the same model. */
const OWN_SIBLINGS: Record<string, string[]> = {
  qwen: wordsOf('turbo plus max coder'),
  glm: ['plus'],
  command: ['plus'],
  mistral: ['medium'],
  magistral: ['medium'],
  devstral: ['medium'],
}

/** Other spellings, rewritten in this order. */
const SPELLINGS: [RegExp, string][] = [
  [/^.*[/\\]/, ''],
  [/(?:-\d+-of-\d+)?\.(?:gguf|bin|safetensors)$/, ''],
  // Bedrock's revision, and tags such as `:free`. Ollama's `:8b` is a size, and stays.
  [/-v?\d+:\d+(?::\w+)?$|:[a-z-]+$/, ''],
  // Quantisation, active parameters and context length.
  [/(?<![a-z\d])(?:i?q\d\w*|(?:mx|nv)?fp\d+|b?f16|int\d|\d+-?bit|a\d+b|\d+[ekm])(?![a-z\d])/g, ''],
  // Dates and numbered releases.
  [/(?<![\d.])(?:\d{4}-\d\d-\d\d|\d\d-\d{4}|\d\d-\d\d|\d{3,})(?![\db])/g, ''],
  [/(?<=\d)p(?=\d)/g, '.'],
  // Mistral points a major version at its newest release.
  [/^(mistral-[a-z]+)-\d$/, '$1'],
  [/^chatgpt/, 'gpt'],
  [/^moonshot-v1/, 'kimi'],
  [/^(?=haiku|sonnet|opus)/, 'claude-'],
  [/^grok-(4.*)-fast/, 'grok-$1-mini'],
]

const SIZE = /(?:\d+x)?\d+(?:\.\d+)?b(?![a-z])/
const VERSION = /\d+(?:[._-]\d+)*/
const MODES = new Set(wordsOf('latest preview exp beta instruct it chat thinking gguf awq gptq mlx v'))

/** DeepSeek points these at whichever of its full-size models is current. */
const DEEPSEEK_ALIAS = /deepseek-(?:chat|reasoner)(?![-.]?v\d)/i

const LONGEST_ID = 200

interface ModelName {
  family: string | undefined
  /** What sets it apart within its family, or all its words where it has none. */
  words: string
  /** An id that leaves out its version or its size stands for any. */
  version: string | undefined
  size: string | undefined
}

function parse(id: string): ModelName {
  const plain = SPELLINGS.reduce((name, [from, to]) => name.replace(from, to), id.slice(-LONGEST_ID).toLowerCase())
  const unsized = plain.replace(SIZE, '')
  const all: string[] = unsized.match(/\p{L}+/gu) ?? []
  const family = all.find((word) => FAMILIES.has(word))
  const words = family
    ? [...SIBLINGS, ...(OWN_SIBLINGS[family] ?? [])].filter((word) => all.includes(word))
    : all.filter((word) => !MODES.has(word)).toSorted()
  // 4.0 is 4, and Azure writes 3.5 as 35.
  const version = VERSION.exec(unsized)?.[0].replace(/\D0$/, '').replaceAll(/\D/g, '')
  return { family, words: words.join(' '), version, size: SIZE.exec(plain)?.[0] }
}

const agree = (a: string | undefined, b: string | undefined): boolean => a === undefined || b === undefined || a === b

/** Dates, prefixes, tags, quantisations and aliases are the same model. A sibling, or another version or size, is not. */
export function isSameModel(one: string, other: string): boolean {
  if (one === other) return true
  const [a, b] = [parse(one), parse(other)]
  if (a.family !== b.family) return false
  if (DEEPSEEK_ALIAS.test(one) || DEEPSEEK_ALIAS.test(other)) return !/distill|lite/.test(a.words + b.words)
  return a.words === b.words && agree(a.version, b.version) && agree(a.size, b.size)
}

/** Whether an id names one model of a well-known family, as a deployment's or a router's name does not. */
export function namesAModel(id: string): boolean {
  const { family, words, version, size } = parse(id)
  if (!family || /auto|router/i.test(id.slice(id.lastIndexOf('/') + 1))) return false
  return Boolean(words || version || size) || DEEPSEEK_ALIAS.test(id)
}
