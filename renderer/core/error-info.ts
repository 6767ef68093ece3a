import { ERROR_CODES } from '#shared/error-codes.ts'
import type { ErrorInfo } from '#shared/errors.ts'
import { isObject } from '#shared/json.ts'

function isErrorInfo(value: unknown): value is ErrorInfo {
  return isObject(value) && typeof value.code === 'string' && value.code in ERROR_CODES
}

/** The core's error, from an `ErrorInfo` or a rejected call. Null where the core never answered. */
export function errorInfoOf(failure: unknown): ErrorInfo | null {
  const info = isObject(failure) && 'data' in failure ? failure.data : failure
  return isErrorInfo(info) ? info : null
}

/** The browser host refused the request, because the page's secret is missing or from an earlier start. */
export function isStaleLink(failure: unknown): boolean {
  return isObject(failure) && failure.status === 401 && !errorInfoOf(failure)
}

/** The store is damaged or from a newer version, which restoring a backup can fix. */
export function isStoreRefusal(failure: unknown): boolean {
  const code = errorInfoOf(failure)?.code
  return code === 'STORE_TOO_NEW' || code === 'STORE_UNREADABLE'
}
