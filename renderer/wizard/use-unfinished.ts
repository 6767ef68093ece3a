import { useEffect } from 'react'
import { useModels } from '#renderer/core/queries.ts'
import type { ModelView } from '#shared/models.ts'

const ITEM = 'wizard-model'

export interface Unfinished {
  source: string
  model: ModelView
}

/** The model that this visit to the wizard saved and has not proved. It is remembered across Back and a reload. */
export function useUnfinished(source?: string, showing?: ModelView): Unfinished | undefined {
  const showingId = showing?.id
  useEffect(() => {
    if (source && showingId) sessionStorage.setItem(ITEM, `${source}/${showingId}`)
  }, [source, showingId])
  useEffect(() => () => sessionStorage.removeItem(ITEM), [])

  const [from, id] = sessionStorage.getItem(ITEM)?.split('/') ?? []
  const model = useModels().find((candidate) => candidate.id === id)
  return from && model?.trust_status === 'unverified' ? { source: from, model } : undefined
}
