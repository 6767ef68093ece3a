import { ArrowDown, ArrowUp, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { providerBeside } from '#renderer/core/model-label.ts'
import { useProtocolLabel } from '#renderer/core/queries.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Badge } from '#renderer/ui/status.tsx'
import type { ModelView } from '#shared/models.ts'

interface MemberListProps {
  members: ModelView[]
  onChange: (ids: string[]) => void
}

export function MemberList({ members, onChange }: MemberListProps): ReactNode {
  const { t } = useTranslation()
  const labelOf = useProtocolLabel()
  const [announcement, setAnnouncement] = useState('')
  const without = (id: string): string[] => members.map((member) => member.id).filter((other) => other !== id)

  function move(id: string, name: string, to: number): void {
    onChange(without(id).toSpliced(to, 0, id))
    setAnnouncement(t('routes.moved', { name, position: to + 1 }))
  }

  return (
    <div className="relative">
      <h3 className="mb-1 font-medium">{t('routes.members')}</h3>
      <div className="min-h-32 rounded-lg border">
        {members.length === 0 && <p className="p-3 text-muted">{t('routes.needsMember')}</p>}
        <ol aria-label={t('routes.members')} className="divide-y">
          {members.map(({ id, name, provider, api_protocol, in_service }, index) => (
            <li key={id} className="flex items-center gap-2 py-1 pr-1 pl-3">
              <span className="w-4 shrink-0 text-muted tabular-nums">{index + 1}</span>
              <span className="min-w-0 font-medium wrap-anywhere">{name}</span>
              {!in_service && <Badge>{t('routes.skipped')}</Badge>}
              <span className="flex-1 truncate text-xs text-muted">
                {[providerBeside({ name, provider }), labelOf(api_protocol)].filter(Boolean).join(' · ')}
              </span>
              <div className="flex">
                <Button
                  variant="ghost"
                  icon={ArrowUp}
                  aria-label={t('routes.up', { name })}
                  disabledReason={index === 0 && t('routes.isFirst')}
                  onClick={() => move(id, name, index - 1)}
                />
                <Button
                  variant="ghost"
                  icon={ArrowDown}
                  aria-label={t('routes.down', { name })}
                  disabledReason={index === members.length - 1 && t('routes.isLast')}
                  onClick={() => move(id, name, index + 1)}
                />
                <Button
                  variant="ghost"
                  icon={X}
                  aria-label={t('routes.removeMember', { name })}
                  onClick={() => onChange(without(id))}
                />
              </div>
            </li>
          ))}
        </ol>
      </div>
      <p className="mt-1.5 text-xs text-muted">{t('routes.membersHelp')}</p>
      <p role="status" className="sr-only">
        {announcement}
      </p>
    </div>
  )
}
