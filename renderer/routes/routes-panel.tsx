import { ArrowRight, CircleDot, CirclePause, Pencil, Plus, Route, Star, Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { ModelAction } from '#renderer/core/mutations.ts'
import { useModels } from '#renderer/core/queries.ts'
import { navigate } from '#renderer/core/route.ts'
import { Button } from '#renderer/ui/button.tsx'
import { cx } from '#renderer/ui/cx.ts'
import { EmptyState } from '#renderer/ui/page.tsx'
import { Badge, Status } from '#renderer/ui/status.tsx'
import type { RouteView } from '#shared/fleet.ts'
import { DeleteRouteDialog } from './delete-route-dialog.tsx'
import { RouteEditor } from './route-editor.tsx'
import { useRoutes } from './use-routes.ts'

export function RoutesPanel({ act }: { act: (action: ModelAction) => void }): ReactNode {
  const { t } = useTranslation()
  const routes = useRoutes()
  const hasChatModel = useModels().some(({ kind }) => kind === 'chat')
  const [editing, setEditing] = useState<{ route?: RouteView }>()
  const [deleting, setDeleting] = useState<RouteView>()
  const add = (
    <Button icon={Plus} onClick={() => (hasChatModel ? setEditing({}) : navigate('models', 'new'))}>
      {t(hasChatModel ? 'routes.add' : 'routes.addModel')}
    </Button>
  )
  return (
    <div className="relative flex min-h-0 flex-1 flex-col overflow-y-auto">
      {routes.length === 0 ? (
        <EmptyState icon={Route} title={t('routes.empty')} text={t('routes.intro')}>
          {add}
        </EmptyState>
      ) : (
        <>
          <div className="flex items-center gap-6 border-b py-2.5 pr-3 pl-5">
            <p className="flex-1 text-muted">{t('routes.intro')}</p>
            {add}
          </div>
          <ul aria-label={t('routes.title')}>
            {routes.map((route) => (
              <RouteRow
                key={route.id}
                route={route}
                onMakeDefault={() => act({ action: 'makeRouteDefault', id: route.id })}
                onEdit={() => setEditing({ route })}
                onDelete={() => setDeleting(route)}
              />
            ))}
          </ul>
        </>
      )}
      {editing && <RouteEditor route={editing.route} onClose={() => setEditing(undefined)} />}
      {deleting && <DeleteRouteDialog route={deleting} onClose={() => setDeleting(undefined)} />}
    </div>
  )
}

interface RouteRowProps {
  route: RouteView
  onMakeDefault: () => void
  onEdit: () => void
  onDelete: () => void
}

function RouteRow({ route, onMakeDefault, onEdit, onDelete }: RouteRowProps): ReactNode {
  const { name, members, in_service, is_default } = route
  const { t } = useTranslation()
  return (
    <li className="flex items-center gap-4 border-b py-2.5 pr-3 pl-5">
      <div className="min-w-0 flex-1">
        <p className="flex items-center gap-2 font-medium wrap-anywhere">
          {name}
          {is_default && <Badge accent>{t('models.default')}</Badge>}
        </p>
        <ol aria-label={t('routes.members')} className="flex flex-wrap gap-x-1.5">
          {members.map((member, index) => (
            <li key={member.id} className="flex min-w-0 items-center gap-1.5 text-muted">
              {index > 0 && <ArrowRight size={12} />}
              <span className={cx('min-w-0 wrap-anywhere', member.in_service && 'text-ink')}>{member.name}</span>
              {!member.in_service && <Badge>{t('routes.skipped')}</Badge>}
            </li>
          ))}
        </ol>
      </div>
      <Status tone={in_service ? 'good' : 'warn'} icon={in_service ? CircleDot : CirclePause}>
        {t(in_service ? 'models.service.in_service' : 'routes.noneServing')}
      </Status>
      <div className="flex">
        <Button
          variant="ghost"
          icon={Star}
          aria-label={t('routes.makeDefault', { name })}
          disabledReason={is_default ? t('routes.isDefault') : !in_service && t('routes.needsServingMember')}
          onClick={onMakeDefault}
        />
        <Button variant="ghost" icon={Pencil} aria-label={t('routes.edit', { name })} onClick={onEdit} />
        <Button variant="ghost" icon={Trash2} aria-label={t('routes.delete.open', { name })} onClick={onDelete} />
      </div>
    </li>
  )
}
