import { invalid } from './invalid.ts'

/** Controls, line breaks, halves of surrogate pairs, and marks that hide or reorder text. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\u200B\u2060\uFEFF]/u

/** One trimmed, printable line. */
export function readText(field: string, value: unknown, max: number): string {
  if (typeof value !== 'string' && value !== undefined) throw invalid(field, 'field_wrong_type')
  const text = value?.trim()
  if (!text) throw invalid(field, 'field_required')
  if (text.length > max) throw invalid(field, 'field_too_long', { max })
  if (UNPRINTABLE.test(text)) throw invalid(field, 'field_unprintable')
  return text
}
