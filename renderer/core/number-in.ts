/** The number typed in a field, in any width of digits. Undefined if it is blank. */
export function numberIn(text: string): number | undefined {
  return text.trim() ? Number(text.normalize('NFKC')) : undefined
}
