/**
 * What a field should hold once `sent` has gone, where the user may have typed on meanwhile. Set it within `flushSync`:
 * a key that came before the field was drawn again would bring the sent text back.
 */
export function unsent(typed: string, sent: string): string {
  return typed.startsWith(sent) ? typed.slice(sent.length) : typed
}
