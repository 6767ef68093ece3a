// Gemini's SDKs put a model's name into the request's path as it is, and refuse much of what a name may hold.

/** What the SDKs refuse or a URL would misread. A lone `%` and a `/` are safe, and must not be escaped. */
const UNSAFE = /[\s?#&\\{}]|%(?=[\da-f]{2})|\.(?=\.)|(?<=\/\.{1,2})\/|(?<=^\.{1,2})\/|\/(?=\.{1,2}$)/giu

/** The JavaScript SDK refuses these escapes as it does the characters, and a path segment of dots however spelled. */
const REFUSED_IN_JAVASCRIPT = /%(?:2F|5C|3F|23|25)|(?:^|\/)(?:\.|%2E){1,2}(?:$|[/;])/

/** What to give a Gemini SDK as the model, for the gateway to read this name. */
export function geminiModelName(name: string): string {
  const escaped = name.replaceAll(UNSAFE, (unsafe) => (unsafe === '.' ? '%2E' : encodeURIComponent(unsafe)))
  // The SDKs would take either beginning for the collection, which they otherwise add themselves.
  return /^(?:models|tunedModels)\//.test(name) ? `models/${escaped}` : escaped
}

/** Whether the JavaScript SDK, and so Gemini CLI, can send this name in any spelling. */
export function geminiJavaScriptCanSend(name: string): boolean {
  return !REFUSED_IN_JAVASCRIPT.test(geminiModelName(name))
}
