// Gemini's SDKs put a model's name into the request's path as it is, and refuse much of what a name may hold.

/** What must be escaped. Any other `%` or `/` must not be, since the JavaScript SDK refuses their escapes. */
const UNSAFE = new RegExp(
  [
    // The SDKs refuse these, or a URL would misread them.
    /[?#&\\{}]|\.(?=\.)|%(?=[\dA-Fa-f]{2})/,
    // Gemini CLI also puts the name into a header.
    /[^!-~]/,
    // A URL would drop a segment of dots.
    /(?<=(?:^|\/)\.{1,2})\/|\/(?=\.{1,2}$)/,
    // They would take such a beginning for the API's own prefix.
    /^(?=models\/|tunedModels\/)./,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gu',
)

/** The JavaScript SDK refuses these escapes as it does the characters, and a path segment of dots however spelled. */
const REFUSED_IN_JAVASCRIPT = /%(?:2F|5C|3F|23|25)|(?:^|\/)(?:\.|%2E){1,2}(?:$|[/;])/

/** What to give a Gemini SDK as the model, for the gateway to read this name. */
export function geminiModelName(name: string): string {
  return name.replaceAll(UNSAFE, percentEncoded)
}

/** Whether the JavaScript SDK, and so Gemini CLI, can send this name in any spelling. */
export function geminiJavaScriptCanSend(name: string): boolean {
  return !REFUSED_IN_JAVASCRIPT.test(geminiModelName(name))
}

/** What to give Gemini CLI as `GEMINI_MODEL`. */
export function geminiCliModelName(name: string): string {
  // Under `modelbay run`, a name that the gateway does not know reaches the chosen model too.
  if (!geminiJavaScriptCanSend(name)) return 'modelbay-fallback'
  // Its own aliases, which it would swap for models of Google's.
  return geminiModelName(name).replace(/^(?=(?:auto|pro|flash|flash-lite|none)$)./, percentEncoded)
}

/** Unlike `encodeURIComponent`, this escapes letters and dots too. */
function percentEncoded(character: string): string {
  const bytes = Array.from(new TextEncoder().encode(character))
  return bytes.map((byte) => `%${byte.toString(16).toUpperCase().padStart(2, '0')}`).join('')
}
