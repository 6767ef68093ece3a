import { useTranslation } from 'react-i18next'
import { modelLabel } from '#renderer/core/model-label.ts'
import { useModels, useProtocolLabel } from '#renderer/core/queries.ts'
import type { ModelKind } from '#shared/models.ts'
import { useRoutes } from './use-routes.ts'

export interface Choice {
  name: string
  label: string
  is_default: boolean
}

/** What can answer a call of this kind: the default, then the other models, then the other routes. */
export function useChoices(wanted: ModelKind = 'chat'): Choice[] {
  const { t } = useTranslation()
  const labelOf = useProtocolLabel()
  const models = useModels()
    .filter(({ in_service, kind }) => in_service && kind === wanted)
    .map((model) => ({
      name: model.name,
      label: `${modelLabel(model)} · ${labelOf(model.api_protocol)}`,
      is_default: model.is_default,
    }))
  const routes = useRoutes()
    .filter(({ in_service }) => in_service && wanted === 'chat')
    .map(({ name, is_default }) => ({ name, label: `${name} · ${t('routes.kind')}`, is_default }))
  return [...models, ...routes].toSorted((a, b) => Number(b.is_default) - Number(a.is_default))
}
