/**
 * What the user has typed since `sent` was submitted. Set the field to it within `flushSync`, or a keystroke before the
 * next render would bring the sent text back.
 */
export function unsent(typed: string, sent: string): string {
  return typed.startsWith(sent) ? typed.slice(sent.length) : typed
}
