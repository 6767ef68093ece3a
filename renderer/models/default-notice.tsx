import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { modelLabel } from '#renderer/core/model-label.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Select } from '#renderer/ui/controls.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { Badge } from '#renderer/ui/status.tsx'
import type { RouteView } from '#shared/fleet.ts'
import { lacksDefault, type ModelView } from '#shared/models.ts'
import type { ModelProps } from './use-commands.ts'

interface DefaultNoticeProps extends Pick<ModelProps, 'act'> {
  models: ModelView[]
  routes: RouteView[]
}

/** Says what no row can: that the default is a route, or that there is no working default. */
export function DefaultNotice({ models, routes, act }: DefaultNoticeProps): ReactNode {
  const { t } = useTranslation()
  const [chosenId, setChosenId] = useState<string>()
  const route = routes.find(({ is_default }) => is_default)
  if (route?.in_service) {
    return (
      <p className="flex shrink-0 items-center gap-2 border-b px-5 py-1.5 text-xs text-muted">
        <Badge accent>{t('models.default')}</Badge>
        <span className="truncate">{t('models.defaultRoute', { name: route.name })}</span>
      </p>
    )
  }
  if (!route && !lacksDefault(models, routes)) return null

  const eligible = [
    ...models
      .filter(({ kind, in_service, trust_status }) => kind === 'chat' && in_service && trust_status === 'verified')
      .map((model) => ({ id: model.id, label: modelLabel(model), action: 'makeDefault' as const })),
    ...routes
      .filter(({ in_service }) => in_service)
      .map(({ id, name }) => ({ id, label: `${name} · ${t('routes.kind')}`, action: 'makeRouteDefault' as const })),
  ]
  const chosen = eligible.find(({ id }) => id === chosenId) ?? eligible[0]
  const action = chosen && (
    <div className="flex gap-2">
      <Select
        aria-label={t('models.noDefault.label')}
        value={chosen.id}
        onChange={({ target }) => setChosenId(target.value)}
        className="w-52"
      >
        {eligible.map(({ id, label }) => (
          <option key={id} value={id}>
            {label}
          </option>
        ))}
      </Select>
      <Button onClick={() => act({ action: chosen.action, id: chosen.id })}>{t('models.action.makeDefault')}</Button>
    </div>
  )
  // Unlike a model, a route stays the default while it is out of service.
  const [title, text] = route
    ? [t('models.idleDefault.title', { name: route.name }), t('models.idleDefault.text')]
    : [t('models.noDefault.title'), t(chosen ? 'models.noDefault.choose' : 'models.noDefault.enable')]
  return (
    <div className="border-b p-3">
      <Notice tone="warn" title={title} action={action}>
        {text}
      </Notice>
    </div>
  )
}
