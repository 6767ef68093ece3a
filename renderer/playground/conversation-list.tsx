import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query'
import { Download, Pencil, SquarePen, Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { hrefOf, navigate, redirect } from '#renderer/core/route.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { useFormat } from '#renderer/i18n/use-format.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { ConfirmDialog } from '#renderer/ui/confirm-dialog.tsx'
import { SearchInput } from '#renderer/ui/controls.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Menu } from '#renderer/ui/menu.tsx'
import { type ConversationSummary, MAX_QUERY_LENGTH } from '#shared/playground.ts'
import { ExportDialog, RenameDialog } from './conversation-dialogs.tsx'
import { forgetDraft } from './drafts.ts'

const PAGE = 50

export function ConversationList({ openId }: { openId?: string }): ReactNode {
  const { t } = useTranslation()
  const { moment } = useFormat()
  const workspace = useWorkspace()
  const [dialog, setDialog] = useState<{ kind: 'rename' | 'export' | 'delete'; of: ConversationSummary }>()
  const [{ query, limit }, setSearch] = useState({ query: '', limit: PAGE })
  const { data: found, error } = useQuery({
    queryKey: ['conversations', workspace, 'search', query, limit],
    queryFn: ({ signal }) => api.playground.search({ workspace, query, limit }, { signal }),
    placeholderData: keepPreviousData,
    // Replies that have arrived since are searched too.
    gcTime: 0,
  })
  const conversations = found?.conversations
  const remove = useMutation({
    mutationFn: (id: string) => api.playground.remove({ workspace, id }),
    async onSuccess(_, id) {
      setDialog(undefined)
      if (id === openId) redirect('playground')
      await forgetDraft(workspace, id)
    },
  })
  const titleOf = ({ title }: ConversationSummary): string => title || t('playground.untitled')
  function close(): void {
    setDialog(undefined)
    remove.reset()
  }

  return (
    // A narrow window has room for this list or for the setup, not both.
    <div className="flex w-52 shrink-0 flex-col border-r max-wide:group-has-data-setup/playground:hidden">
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
      <SearchInput
        aria-label={t('playground.search.label')}
        placeholder={t('playground.search.placeholder')}
        maxLength={MAX_QUERY_LENGTH}
        value={query}
        onChange={({ target }) => setSearch({ query: target.value, limit: PAGE })}
        className="mx-2 mt-2"
      />
      <nav aria-label={t('playground.conversations')} className="overflow-y-auto p-2">
        <ErrorNotice error={error} />
        {conversations?.length === 0 && (
          <p className="px-3 py-2 text-muted">
            {t(query.trim() ? 'playground.search.none' : 'playground.noConversations')}
          </p>
        )}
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
                {conversation.excerpt && <span className="text-xs">{conversation.excerpt}</span>}
                <span className="text-xs text-muted tabular-nums">{moment(conversation.updated_at)}</span>
              </a>
              <div className="absolute top-2 right-0.5 opacity-0 group-focus-within:opacity-100 group-hover:opacity-100">
                <Menu
                  label={t('playground.menu', { title: titleOf(conversation) })}
                  commands={[
                    {
                      label: t('playground.rename.action'),
                      icon: Pencil,
                      run: () => setDialog({ kind: 'rename', of: conversation }),
                    },
                    {
                      label: t('playground.export.action'),
                      icon: Download,
                      run: () => setDialog({ kind: 'export', of: conversation }),
                    },
                    {
                      label: t('playground.delete.action'),
                      icon: Trash2,
                      danger: true,
                      run: () => setDialog({ kind: 'delete', of: conversation }),
                    },
                  ]}
                />
              </div>
            </li>
          ))}
        </ul>
        {found && found.total > limit && (
          <Button variant="ghost" onClick={() => setSearch({ query, limit: limit + PAGE })} className="mt-1 w-full">
            {t('playground.search.more', { n: found.total - limit })}
          </Button>
        )}
      </nav>
      {dialog?.kind === 'rename' && <RenameDialog conversation={dialog.of} onClose={close} />}
      {dialog?.kind === 'export' && <ExportDialog conversation={dialog.of} onClose={close} />}
      {dialog?.kind === 'delete' && (
        <ConfirmDialog
          title={t('playground.delete.title')}
          text={t('playground.delete.text', { title: titleOf(dialog.of) })}
          submit={t('playground.delete.action')}
          action={remove}
          onConfirm={() => remove.mutate(dialog.of.id)}
          onClose={close}
        />
      )}
    </div>
  )
}
