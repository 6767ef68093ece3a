import { halfWidth } from '#shared/half-width.ts'

/** The number typed in a field, in any width of digits. Undefined if it is blank. */
export function numberIn(text: string): number | undefined {
  return text.trim() ? Number(halfWidth(text)) : undefined
}

/** Whether a field is blank or holds a number. */
export function isNumberOrBlank(text: string): boolean {
  return Number.isFinite(numberIn(text) ?? 0)
}
