import { useMutation, useSuspenseQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { queryClient } from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { useChoices } from '#renderer/routes/use-choices.ts'
import { api } from '#renderer/transport.ts'
import { Select } from '#renderer/ui/controls.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'

/** Chooses the model that answers apps' web searches. */
export function SearchModel(): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const queryKey = ['models', workspace, 'roles']
  const roles = useSuspenseQuery({ queryKey, queryFn: () => api.roles.list({ workspace }) }).data
  const choose = useMutation({
    mutationFn: (name: string) => api.roles.set({ workspace, role: 'search', name: name || null }),
    onSettled: () => queryClient.invalidateQueries({ queryKey }),
    scope: { id: 'search role' },
  })
  const choices = useChoices()
  const search = roles.find(({ role }) => role === 'search')
  if (!search || (choices.length === 0 && search.name === null)) return null

  const eligible = new Set(search.eligible)
  const isResting = search.name !== null && !search.in_service
  const hint = isResting ? 'resting' : search.name ? 'chosen' : eligible.size > 0 ? 'unset' : 'none'
  return (
    <div className="space-y-2 border-b py-2 pr-3 pl-5">
      <div className="flex items-center gap-3">
        <label htmlFor="search-model" className="shrink-0">
          {t('search.model.label')}
        </label>
        <Select
          id="search-model"
          className="w-64 shrink-0"
          aria-describedby="search-model-hint"
          value={choose.isPending ? choose.variables : (search.name ?? '')}
          onChange={(event) => choose.mutate(event.target.value)}
        >
          <option value="">{t('search.model.own')}</option>
          {isResting && <option value={search.name ?? ''}>{search.name}</option>}
          {choices
            .filter(({ name }) => eligible.has(name))
            .map(({ name, label }) => (
              <option key={name} value={name}>
                {label}
              </option>
            ))}
        </Select>
        <p id="search-model-hint" className={`text-xs ${isResting ? 'text-warn' : 'text-muted'}`}>
          {t(`search.model.${hint}`)}
        </p>
      </div>
      <ErrorNotice error={choose.error} />
    </div>
  )
}
