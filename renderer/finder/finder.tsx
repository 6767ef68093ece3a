import { useMutation, useQuery } from '@tanstack/react-query'
import { RefreshCw, SearchX } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { rememberJob } from '#renderer/jobs/use-jobs.ts'
import { LeftOutLists } from '#renderer/transfer/report-lists.tsx'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Fold } from '#renderer/ui/fold.tsx'
import { BUSY, Status } from '#renderer/ui/status.tsx'
import type { FoundImport } from '#shared/finder.ts'
import { AccountRow } from './account-row.tsx'
import { FOOTER, NotAdded } from './found-results.tsx'

interface FinderProps {
  /** The button that leaves. */
  back: ReactNode
  onImported: (imported: FoundImport) => void
}

/** Looks as it opens, lists what it found, and imports what is ticked. */
export function Finder({ back, onImported }: FinderProps): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const [ticks, setTicks] = useState<Record<string, boolean>>({})
  const [isUnfolded, setUnfolded] = useState<boolean>()
  const [search, setSearch] = useState(0)
  const found = useQuery({
    queryKey: ['found', workspace, search],
    queryFn: ({ signal }) => api.finder.find({ workspace }, { signal }),
    // No event may search again, or the list could change just as the user clicks.
    staleTime: 'static',
    gcTime: 0,
  })
  const { accounts = [], skipped = [], notes = [] } = found.data ?? {}
  const ticked = accounts.filter(({ id, suggested, state }) => state !== 'here' && (ticks[id] ?? suggested))
  const adding = useMutation({
    mutationFn: () => api.finder.import({ workspace, ids: ticked.map(({ id }) => id) }),
    onSuccess: ({ job }) => job && rememberJob(workspace, job),
  })
  const busy = (found.isPending || adding.isPending) && t('common.working')

  function add(): void {
    // A callback passed to `mutate` is dropped on unmount, so a user who has left is not pulled back.
    adding.mutate(undefined, { onSuccess: (result) => (result.job || result.added.length > 0) && onImported(result) })
  }

  function lookAgain(): void {
    adding.reset()
    setSearch(search + 1)
  }

  return (
    <>
      <div className="min-h-0 overflow-y-auto">
        {found.isPending && (
          <div role="status" className="grid h-44 place-items-center">
            <Status {...BUSY}>{t('finder.looking')}</Status>
          </div>
        )}
        {found.data && accounts.length === 0 && (
          <div
            role="status"
            className="mx-auto flex min-h-44 max-w-md flex-col items-center justify-center gap-1 p-5 text-center"
          >
            <SearchX size={22} className="mb-1 text-muted" />
            <p className="font-medium">{t('finder.none.title')}</p>
            <p className="text-xs text-muted">{t('finder.none.text')}</p>
          </div>
        )}
        {accounts.length > 0 && (
          <ul aria-label={t('finder.accounts')} className="divide-y">
            {accounts.map((account) => (
              <AccountRow
                key={account.id}
                account={account}
                ticked={ticked.includes(account)}
                onTick={(tick) => setTicks({ ...ticks, [account.id]: tick })}
              />
            ))}
          </ul>
        )}
        {skipped.length + notes.length > 0 && (
          <div className="border-t px-4 py-2">
            <Fold
              summary={`${t('finder.leftOut')} · ${skipped.length + notes.length}`}
              className="text-muted"
              // With nothing found, the reasons are the answer.
              state={[isUnfolded ?? accounts.length === 0, setUnfolded]}
            >
              <div className="space-y-3 py-2">
                <LeftOutLists report={{ skipped, notes }} />
              </div>
            </Fold>
          </div>
        )}
      </div>
      <div className="max-h-40 shrink-0 space-y-2 overflow-y-auto border-t p-3 empty:hidden">
        <ErrorNotice error={found.error ?? adding.error} />
        <NotAdded skipped={adding.data?.skipped} />
      </div>
      <div className={FOOTER}>
        {back}
        <p className="mr-1 ml-auto text-xs text-muted tabular-nums">
          {accounts.length > 0 && t('finder.ticked', { ticked: ticked.length, total: accounts.length })}
        </p>
        <Button icon={RefreshCw} disabledReason={busy} onClick={lookAgain}>
          {t('finder.again')}
        </Button>
        <Button
          variant="primary"
          disabledReason={busy || (ticked.length === 0 && t('finder.noneTicked'))}
          onClick={add}
        >
          {t(adding.isPending ? 'common.working' : 'finder.submit')}
        </Button>
      </div>
    </>
  )
}
