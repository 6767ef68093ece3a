import { useEffect } from 'react'
import { useProviders } from '#renderer/core/queries.ts'
import { useModelsOf } from '#renderer/providers/jobs.ts'
import type { ProviderView } from '#shared/providers.ts'

const ITEM = 'wizard-provider'

export interface Unfinished {
  source: string
  provider: ProviderView
}

/** Notes the provider that the wizard has saved. Only that one is ever deleted as unfinished. */
export function rememberUnfinished(source: string, providerId: string): void {
  sessionStorage.setItem(ITEM, `${source}/${providerId}`)
}

/** The provider that this visit to the wizard saved, while none of its models has passed. It outlives Back and a reload. */
export function useUnfinished(): Unfinished | undefined {
  useEffect(() => () => sessionStorage.removeItem(ITEM), [])
  const [source, id] = sessionStorage.getItem(ITEM)?.split('/') ?? []
  const provider = useProviders().find((candidate) => candidate.id === id)
  const nonePassed = useModelsOf(id).every(({ trust_status }) => trust_status === 'unverified')
  return source && provider && nonePassed ? { source, provider } : undefined
}
