import { errorInfoOf } from '#renderer/core/error-info.ts'

const SETUP_FIELDS = new Set(['system', 'schema', 'tools'])

/** The input for which a message was refused, such as `schema` or `images`. */
export function faultOf(refusal: unknown): string {
  return errorInfoOf(refusal)?.field?.match(/^\w+/)?.[0] ?? ''
}

export function isSetupFault(refusal: unknown): boolean {
  return SETUP_FIELDS.has(faultOf(refusal))
}
