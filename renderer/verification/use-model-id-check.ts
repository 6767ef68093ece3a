import { useListedIds } from '#renderer/core/queries.ts'
import type { ErrorInfo } from '#shared/errors.ts'
import type { ModelView } from '#shared/models.ts'
import { isModelUnknown, mayBeUnknownModel } from '#shared/verification.ts'

interface ModelIdCheck {
  /** The endpoint's list is still awaited. */
  pending: boolean
  unknown: boolean
  listed: string[]
}

/** Whether a saved model failed because of its id. The endpoint's list is read only where that may be so. */
export function useModelIdCheck(model: ModelView | undefined, failure: ErrorInfo | null | undefined): ModelIdCheck {
  const suspect = model && mayBeUnknownModel(failure) ? model : undefined
  const endpoint = suspect && { api_protocol: suspect.api_protocol, base_url: suspect.base_url }
  const { data: listed = [], isLoading } = useListedIds(endpoint, suspect?.id)
  return {
    pending: isLoading,
    unknown: suspect !== undefined && isModelUnknown(failure, suspect.model, listed),
    listed,
  }
}
