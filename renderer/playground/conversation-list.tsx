import { useMutation, useQuery } from '@tanstack/react-query'
import { SquarePen, Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { hrefOf, navigate, redirect } from '#renderer/core/route.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { useFormat } from '#renderer/i18n/use-format.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { ConfirmDialog } from '#renderer/ui/confirm-dialog.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import type { ConversationSummary } from '#shared/playground.ts'
import { forgetDraft } from './drafts.ts'

export function ConversationList({ openId }: { openId?: string }): ReactNode {
  const { t } = useTranslation()
  const { moment } = useFormat()
  const workspace = useWorkspace()
  const [doomed, setDoomed] = useState<ConversationSummary>()
  const { data: conversations, error } = useQuery({
    queryKey: ['conversations', workspace],
    queryFn: () => api.playground.list({ workspace }),
  })
  const remove = useMutation({
    mutationFn: (id: string) => api.playground.remove({ workspace, id }),
    async onSuccess(_, id) {
      setDoomed(undefined)
      if (id === openId) redirect('playground')
      await forgetDraft(workspace, id)
    },
  })
  const titleOf = ({ title }: ConversationSummary): string => title ?? t('playground.untitled')
  function close(): void {
    setDoomed(undefined)
    remove.reset()
  }

  return (
    // A narrow window has room for this list or for the setup, not both.
    <div className="flex w-52 shrink-0 flex-col border-r max-[85rem]:group-has-data-setup/playground:hidden">
      <div className="flex h-13 shrink-0 items-center justify-between border-b pr-2 pl-5">
        <p aria-hidden className="text-[14px] font-semibold">
          {t('playground.title')}
        </p>
        <Button
          variant="ghost"
          icon={SquarePen}
          aria-label={t('playground.new')}
          onClick={() => navigate('playground')}
        />
      </div>
      <nav aria-label={t('playground.conversations')} className="overflow-y-auto p-2">
        <ErrorNotice error={error} />
        {conversations?.length === 0 && <p className="px-3 py-2 text-muted">{t('playground.noConversations')}</p>}
        <ul className="space-y-0.5">
          {conversations?.map((conversation) => (
            <li key={conversation.id} className="group relative rounded-md hover:bg-hover has-aria-[current]:bg-hover">
              <a
                href={hrefOf('playground', conversation.id)}
                title={titleOf(conversation)}
                aria-current={conversation.id === openId ? 'page' : undefined}
                className="block rounded-md px-3 py-1.5 *:block *:truncate group-focus-within:pr-9 group-hover:pr-9"
              >
                <span className="font-medium">{titleOf(conversation)}</span>
                <span className="text-xs text-muted tabular-nums">{moment(conversation.updated_at)}</span>
              </a>
              <Button
                variant="ghost"
                icon={Trash2}
                aria-label={t('playground.delete.one', { title: titleOf(conversation) })}
                onClick={() => setDoomed(conversation)}
                className="absolute top-2 right-0.5 opacity-0 group-focus-within:opacity-100 group-hover:opacity-100"
              />
            </li>
          ))}
        </ul>
      </nav>
      {doomed && (
        <ConfirmDialog
          title={t('playground.delete.title')}
          text={t('playground.delete.text', { title: titleOf(doomed) })}
          submit={t('playground.delete.action')}
          action={remove}
          onConfirm={() => remove.mutate(doomed.id)}
          onClose={close}
        />
      )}
    </div>
  )
}
