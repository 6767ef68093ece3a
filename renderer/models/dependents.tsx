import { useQuery, type UseQueryResult } from '@tanstack/react-query'
import type { ComponentProps, ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { ConfirmDialog } from '#renderer/ui/confirm-dialog.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { DEPENDENT_KINDS, type Dependents } from '#shared/models.ts'

export function useDependents(ids: string[]): UseQueryResult<Dependents> {
  const workspace = useWorkspace()
  return useQuery({
    queryKey: ['models', workspace, 'dependents', ids],
    queryFn: () => api.models.dependents({ workspace, ids }),
    // Tokens change under another topic, so no answer is kept for the next time.
    gcTime: 0,
  })
}

/** One sentence for each kind of dependent, saying what happens to it. */
export function DependentLines({ dependents }: { dependents: Dependents }): ReactNode {
  const { t } = useTranslation()
  return DEPENDENT_KINDS.filter((kind) => dependents[kind].length > 0).map((kind) => (
    <p key={kind} className="not-first:mt-1">
      {t(`models.dependents.${kind}`, { names: dependents[kind].join(', ') })}
    </p>
  ))
}

/** Confirms the deletion of the models or routes with these ids, once it has shown what depends on them. */
export function ConfirmDeletion({
  ids,
  children,
  ...dialog
}: ComponentProps<typeof ConfirmDialog> & { ids: string[] }): ReactNode {
  const { t } = useTranslation()
  const { data: dependents, error, isPending } = useDependents(ids)
  return (
    <ConfirmDialog {...dialog} disabledReason={isPending && t('common.loading')}>
      {children}
      {dependents && DEPENDENT_KINDS.some((kind) => dependents[kind].length > 0) && (
        <Notice tone="warn">
          <DependentLines dependents={dependents} />
        </Notice>
      )}
      <ErrorNotice error={error} />
    </ConfirmDialog>
  )
}
