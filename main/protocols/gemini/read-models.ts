import { isObject } from '#shared/json.ts'
import { objects, string } from '../reading/loose.ts'
import type { ModelPage } from '../reading/model-page.ts'

export function readModels(page: unknown): ModelPage | undefined {
  // An empty list is left out of the page altogether.
  if (!isObject(page) || Object.keys(page).some((key) => key !== 'nextPageToken' && !Array.isArray(page.models)))
    return undefined
  const pageToken = string(page.nextPageToken)
  return {
    ids: objects(page.models).map(({ name }) => string(name).replace(/^models\//, '')),
    next: pageToken ? { pageToken } : undefined,
  }
}
