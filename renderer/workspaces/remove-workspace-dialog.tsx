import { useMutation, useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { api } from '#renderer/transport.ts'
import { ConfirmDialog } from '#renderer/ui/confirm-dialog.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import type { WorkspaceContents } from '#shared/fleet.ts'

export function RemoveWorkspaceDialog({ name, onClose }: { name: string; onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const { data: contents, error } = useQuery({
    queryKey: ['contents', name],
    queryFn: () => api.workspaces.contents({ name }),
    gcTime: 0,
  })
  const remove = useMutation({
    mutationFn: () => api.workspaces.remove({ name, force: Boolean(contents?.models) }),
    onSuccess: onClose,
  })
  return (
    <ConfirmDialog
      title={t('workspaces.remove.title', { name })}
      text={t('workspaces.remove.text')}
      submit={t('workspaces.remove.submit')}
      action={remove}
      disabledReason={!contents && t('common.loading')}
      onConfirm={remove.mutate}
      onClose={onClose}
    >
      {contents && <Contents {...contents} />}
      {remove.isIdle && <ErrorNotice error={error} />}
    </ConfirmDialog>
  )
}

function Contents({ models, routes, tokens, suites, conversations, calls }: WorkspaceContents): ReactNode {
  const { t, i18n } = useTranslation()
  const named = (names: string[]): { count: number; names: string } => ({
    count: names.length,
    names: new Intl.ListFormat(i18n.language, { style: 'narrow' }).format(names),
  })
  const lines = [
    models > 0 && t('workspaces.remove.models', { count: models }),
    tokens.length > 0 && t('workspaces.remove.tokens', named(tokens)),
    routes.length > 0 && t('workspaces.remove.routes', named(routes)),
    suites.length > 0 && t('workspaces.remove.suites', named(suites)),
    conversations > 0 && t('workspaces.remove.conversations', { count: conversations }),
    calls > 0 && t('workspaces.remove.calls', { count: calls }),
  ].filter((line) => line !== false)
  if (lines.length === 0) return <p>{t('workspaces.remove.empty')}</p>
  return (
    <ul className="list-disc space-y-1 pl-5 wrap-anywhere">
      {lines.map((line) => (
        <li key={line}>{line}</li>
      ))}
    </ul>
  )
}
