/** What a field should hold once `sent` has gone, where the user may have typed on meanwhile. */
export function unsent(typed: string, sent: string): string {
  return typed.startsWith(sent) ? typed.slice(sent.length) : typed
}
