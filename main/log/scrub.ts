const HIDDEN = '[hidden]'

/** How vendors' keys and signed tokens begin. */
export const KEY_SHAPE =
  /\b(?:(?:sk|pk|xai|gsk|hf|pplx|nvapi|csk)[-_][\w-]{16,}|AIza[\w-]{20,})|(?<![\w-])eyJ[\w-]{8,}\.[\w.-]{8,}/

// None of these takes a quote or a backslash, so a line of JSON stays valid. None can start again inside text that it
// has already tried, so each takes linear time.
const PATTERNS: readonly [RegExp, string][] = [
  [/(https?:\/\/)[^\s/"\\]*@/gi, `$1${HIDDEN}@`],
  [/(https?:\/\/(?:(?!https?:\/\/)[^\s?"\\])+\?)[^\s"\\]+/gi, `$1${HIDDEN}`],
  [/\b(Bearer|Basic) +[\w.~+/=-]{8,}/gi, `$1 ${HIDDEN}`],
  [
    /((?:api[-_]?key|token|secret|password|authorization)(?:\\?": ?\\?"|=|: ))(?!Bearer |Basic )[^\s"\\&]+/gi,
    `$1${HIDDEN}`,
  ],
  [new RegExp(KEY_SHAPE, 'g'), HIDDEN],
  // A key that the endpoint has masked itself still shows its ends.
  [/(?<![\w-])[\w-]{2,}\*{4,}[\w-]{2,}/g, HIDDEN],
]

/** Hides each of `secrets`, and whatever looks like a key or a URL's query. */
export function scrub(text: string, secrets: readonly string[] = []): string {
  return PATTERNS.reduce(
    (rest, [pattern, replacement]) => rest.replaceAll(pattern, replacement),
    hideValues(text, secrets),
  )
}

/** Hides each of `secrets`, also as JSON or a URL would spell it. */
export function hideValues(text: string, secrets: readonly string[]): string {
  const spellings = secrets
    .filter((secret) => secret !== '')
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())])
    // The longest goes first, or a secret that contains another would be left half visible.
    .toSorted((a, b) => b.length - a.length)
  return spellings.reduce((rest, spelling) => rest.replaceAll(spelling, HIDDEN), text)
}
