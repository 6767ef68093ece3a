// Words a finding from the texts of one language, for the window, the command line and the saved page alike.
import type { CheckId, Sentence } from './inspection.ts'

export interface CheckWords {
  title: string
  /** The question that the check answers. */
  asks: string
  /** How a number that is claimed or measured is shown, with `{{value}}`. */
  value?: string
  sentences: Record<string, string>
}

/** `common` has the sentences that any check may use. */
export type CheckTexts = Record<CheckId, CheckWords> & { common: Record<string, string> }

export function fill(text: string, params: Sentence['params'], language: string): string {
  return text.replaceAll(/{{(\w+)}}/g, (_, name: string) => params?.[name]?.toLocaleString(language) ?? '')
}

export function wordSentence(texts: CheckTexts, language: string, id: CheckId, { key, params }: Sentence): string {
  return fill(texts[id].sentences[key] ?? texts.common[key] ?? key, params, language)
}

export function wordValue(texts: CheckTexts, language: string, id: CheckId, value: string | number): string {
  return typeof value === 'string' ? value : fill(texts[id].value ?? '{{value}}', { value }, language)
}
