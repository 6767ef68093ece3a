/** Joins the parts that are there. Chinese punctuation has its own spacing, so no space follows it. */
export function joinSentences(...parts: (string | false | null | undefined)[]): string {
  return parts.reduce<string>((text, part) => (part ? text + (/^$|[。！？]$/.test(text) ? '' : ' ') + part : text), '')
}
