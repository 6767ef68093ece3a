// Picks a few models from an endpoint's list by their ids alone, since the list may be newer than any catalogue.

const MOST_CHOSEN = 3

const word = (words: string): RegExp => new RegExp(`(?<![a-z])(?:${words})(?![a-z])`, 'i')

const NOT_FOR_CHAT = new RegExp(
  'embed|rerank|whisper|transcri|speech|audio|realtime|image|video|moderation|guard|dall-e|davinci|babbage|' +
    `turbo-instruct|computer-use|research|robotics|${word('tts|asr|ocr|bge|e5|gte|minilm|sora|veo|flux|live|search|aqa').source}`,
  'i',
)
/** Ollama passes these to its maker's service, under the user's login. */
const OLLAMA_CLOUD = /[:-]cloud$/
/** Costly, short-lived or special, and so a poor choice to make for somebody else. */
const LAST_RESORT = word('opus|fable|codex|preview|exp|beta|nano|free|thinking|vision|vl|oss|(?:gpt|o\\d).*pro')
const SMALL = word('mini|nano|haiku|flash|lite|small|air|instant')
/** Where a list has several, the earlier comes first. */
const FAMILIES = 'claude gpt gemini deepseek glm kimi qwen grok minimax mistral doubao llama'.split(' ')

function familyOf(id: string): number {
  const place = FAMILIES.findIndex((family) => id.toLowerCase().includes(family))
  return place < 0 ? FAMILIES.length : place
}

/** 4.5 for `claude-sonnet-4-5` and for `glm-4.5`. A size, such as `8b`, and a date are no version. */
function versionOf(id: string): number {
  const [, major = 0, minor = 0] = /(?<![\d.])(\d)(?:[.-](\d))?(?![\d.bkx])/i.exec(id.replace(/.*\//, '')) ?? []
  return Number(`${major}.${minor}`)
}

export function isSmall(id: string): boolean {
  return SMALL.test(id)
}

/** A main model, a small one, and the best of another known family, as far as the list has them. */
export function chooseHosted(ids: readonly string[]): string[] {
  const usable = ids.filter((id) => !NOT_FOR_CHAT.test(id))
  const ranked = usable.toSorted(
    (a, b) =>
      Number(LAST_RESORT.test(a)) - Number(LAST_RESORT.test(b)) ||
      familyOf(a) - familyOf(b) ||
      versionOf(b) - versionOf(a) ||
      // An alias is shorter than the dated id that it stands for.
      a.length - b.length,
  )
  const large = ranked.filter((id) => !isSmall(id))
  const [main = ranked[0]] = large
  if (main === undefined) return []
  const other = large.find((id) => ![familyOf(main), FAMILIES.length].includes(familyOf(id)) && !LAST_RESORT.test(id))
  const chosen = ranked.length <= MOST_CHOSEN ? ranked : [ranked.find(isSmall), other]
  return [...new Set([main, ...chosen])].filter((id) => id !== undefined)
}

/** The user has chosen each of these already, and servers list the newest or the loaded one first. */
export function chooseLocal(ids: readonly string[]): string[] {
  return ids.filter((id) => !NOT_FOR_CHAT.test(id) && !OLLAMA_CLOUD.test(id)).slice(0, MOST_CHOSEN)
}
