import { useMutation, useSuspenseQuery } from '@tanstack/react-query'
import { type ReactNode, useId } from 'react'
import { useTranslation } from 'react-i18next'
import { queryClient } from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { type Choice, useChoices } from '#renderer/routes/use-choices.ts'
import { api } from '#renderer/transport.ts'
import { Select } from '#renderer/ui/controls.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { type Role, ROLE_NAMES, type RoleChoices } from '#shared/roles.ts'
import { rolesQuery } from './queries.ts'

/** Switches the default, the fast and the search model. */
export function RolePickers(): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const roles = useSuspenseQuery(rolesQuery(workspace)).data
  const choose = useMutation({
    mutationFn: ({ role, name }: { role: Role; name: string }) =>
      api.roles.set({ workspace, role, name: name || null }),
    onSettled: () => queryClient.invalidateQueries({ queryKey: rolesQuery(workspace).queryKey }),
    scope: { id: 'roles' },
  })
  // By name alone, so that no option moves while the arrow keys step through them.
  const choices = useChoices().toSorted((a, b) => a.name.localeCompare(b.name))
  // With one model there is nothing to choose, unless a role has a choice to undo.
  const only = choices[0]?.name ?? null
  const isPlain = roles.every(({ role, name, awaited }) => (name ?? awaited) === (role === 'main' ? only : null))
  if (choices.length < 2 && isPlain) return null

  const pending = choose.isPending ? choose.variables : undefined
  return (
    <section aria-label={t('gateway.roles.title')} className="space-y-2 border-b py-2 pr-3 pl-5">
      <div className="grid max-w-5xl grid-cols-3 gap-3">
        {roles.map((view) => (
          <RolePicker
            key={view.role}
            view={view}
            choices={choices}
            value={pending?.role === view.role ? pending.name : (view.name ?? '')}
            onChange={(name) => choose.mutate({ role: view.role, name })}
          />
        ))}
      </div>
      <ErrorNotice error={choose.error} />
    </section>
  )
}

interface RolePickerProps {
  view: RoleChoices
  choices: Choice[]
  value: string
  onChange: (name: string) => void
}

function RolePicker({ view, choices, value, onChange }: RolePickerProps): ReactNode {
  const { t } = useTranslation()
  const id = useId()
  const { role, name, in_service, awaited } = view
  const eligible = new Set(view.eligible)
  const isOutOfService = name !== null && !in_service
  const state = isOutOfService ? 'resting' : name ? 'chosen' : eligible.size > 0 ? 'unset' : 'none'
  return (
    <div className="min-w-0 space-y-1">
      <div className="flex items-baseline justify-between gap-2">
        <label htmlFor={id}>{t(`gateway.roles.${role}.label`)}</label>
        <code className="text-xs text-muted select-all">{ROLE_NAMES[role]}</code>
      </div>
      <Select id={id} aria-describedby={`${id}-hint`} value={value} onChange={(event) => onChange(event.target.value)}>
        {(role !== 'main' || name === null) && <option value="">{t(`gateway.roles.${role}.empty`)}</option>}
        {isOutOfService && <option>{name}</option>}
        {choices
          .filter((choice) => eligible.has(choice.name))
          .map((choice) => (
            <option key={choice.name} value={choice.name}>
              {choice.label}
            </option>
          ))}
      </Select>
      <p id={`${id}-hint`} className={`text-xs wrap-anywhere ${isOutOfService ? 'text-warn' : 'text-muted'}`}>
        {awaited === null ? t(`gateway.roles.${role}.${state}`) : t('gateway.roles.awaited', { name: awaited })}
      </p>
    </div>
  )
}
