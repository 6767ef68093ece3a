import { useMutation, useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { queryClient } from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { DialogForm } from '#renderer/ui/dialog-form.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { type AgentId, AGENTS } from '#shared/agents.ts'
import type { ConnectionChange, FileChange } from '#shared/connections.ts'

export interface Intent {
  agent: AgentId
  action: 'connect' | 'disconnect'
}

/** Shows what connecting or disconnecting would change, and then makes exactly that change. */
export function ConnectionDialog({ agent, action, onClose }: Intent & { onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const { title } = AGENTS[agent]
  const send = (revision?: string): Promise<ConnectionChange> =>
    action === 'connect'
      ? api.connections.connect({ workspace, agent, revision })
      : api.connections.disconnect({ agent, revision })
  // No event makes this topic stale, so what is approved is what was seen.
  const preview = useQuery({
    queryKey: ['inspect', 'connection', workspace, agent, action],
    queryFn: () => send(),
    gcTime: 0,
  })
  const apply = useMutation({
    mutationFn: send,
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ['gateway'] }).then(onClose),
    onError: () => preview.refetch(),
  })
  const change = preview.isError ? undefined : preview.data
  const isBusy = apply.isPending || preview.isFetching
  function submit(): void {
    if (isBusy) return
    if (change) apply.mutate(change.revision)
    else void preview.refetch()
  }
  return (
    <Dialog title={t(`connections.${action}.title`, { title })} shape="box" onClose={onClose}>
      <DialogForm
        onSubmit={submit}
        notes={<ErrorNotice error={preview.error ?? apply.error} />}
        buttons={
          <>
            <Button onClick={onClose}>{t('common.cancel')}</Button>
            <Button type="submit" variant="primary" disabledReason={isBusy && t('common.working')}>
              {t(preview.isError ? 'common.retry' : `connections.${action}.submit`)}
            </Button>
          </>
        }
      >
        <p className="text-muted">{t(`connections.${action}.text`, { title })}</p>
        {agent === 'gemini' && action === 'connect' && <Notice tone="info">{t('connections.geminiNote')}</Notice>}
        {change && <Change {...change} />}
      </DialogForm>
    </Dialog>
  )
}

function Change({
  files,
  kept,
  is_original_lost,
  new_token,
  revoked_token,
  turns_gateway_on,
}: ConnectionChange): ReactNode {
  const { t } = useTranslation()
  return (
    <>
      {is_original_lost && <Notice tone="warn">{t('connections.change.originalLost')}</Notice>}
      <ul className="list-inside list-disc wrap-anywhere empty:hidden">
        {files.length === 0 && <li>{t('connections.change.none')}</li>}
        {kept.length > 0 && <li>{t('connections.change.kept', { keys: kept.join(', ') })}</li>}
        {new_token && <li>{t('connections.change.newToken', { name: new_token })}</li>}
        {revoked_token && <li>{t('connections.change.revokedToken', { name: revoked_token })}</li>}
        {turns_gateway_on && <li>{t('connections.change.gatewayOn')}</li>}
      </ul>
      {files.map((file) => (
        <FileLines key={file.path} {...file} />
      ))}
    </>
  )
}

function FileLines({ path, action, keys, is_exposed }: FileChange): ReactNode {
  const { t } = useTranslation()
  return (
    <div tabIndex={0} className="space-y-2">
      <h3 className="wrap-anywhere">
        <span className="font-medium">{t(`connections.action.${action}`)}</span> <code className="text-xs">{path}</code>
      </h3>
      <div className="rounded-lg border bg-canvas px-3 py-2 font-mono text-xs/5 wrap-anywhere empty:hidden">
        {keys.map(({ key, before, after }) => (
          <div key={key} className="*:block *:pl-[2ch] *:-indent-[2ch] *:no-underline">
            {before !== null && <del className="text-bad">{`- ${key} = ${before}`}</del>}
            {after !== null && <ins className="text-good">{`+ ${key} = ${after}`}</ins>}
          </div>
        ))}
      </div>
      {is_exposed && <Notice tone="warn">{t('connections.change.exposed')}</Notice>}
    </div>
  )
}
