import { useTranslation } from 'react-i18next'
import { useModels, useProtocolLabel } from '#renderer/core/queries.ts'
import { useRoutes } from './use-routes.ts'

export interface Choice {
  name: string
  label: string
}

/** What can answer a chat. The default model comes first, and routes last. */
export function useChoices(): Choice[] {
  const { t } = useTranslation()
  const labelOf = useProtocolLabel()
  const routes = useRoutes()
    .filter(({ in_service }) => in_service)
    .map(({ name }) => ({ name, label: t('routes.kind') }))
  return useModels()
    .filter(({ in_service, kind }) => in_service && kind === 'chat')
    .toSorted((a, b) => Number(b.is_default) - Number(a.is_default))
    .map(({ name, api_protocol }) => ({ name, label: labelOf(api_protocol) }))
    .concat(routes)
}
