import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useListedIds, useModels } from '#renderer/core/queries.ts'
import { search } from '#renderer/core/search.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Checkbox, SearchInput } from '#renderer/ui/controls.tsx'
import { DialogForm } from '#renderer/ui/dialog-form.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Badge, BUSY, Status } from '#renderer/ui/status.tsx'
import type { ModelView } from '#shared/models.ts'
import { SelectBox, useSelection } from './selection.tsx'

/** Drawing thousands of rows would slow each keystroke. */
const MOST_SHOWN = 200

const ROW = 'flex min-h-8 items-center gap-2.5 px-3 select-none'

interface AddManyDialogProps {
  /** The model whose endpoint, credentials and options the new ones share. */
  model: ModelView
  onTest: (added: ModelView[]) => void
  onClose: () => void
}

export function AddManyDialog({ model, onTest, onClose }: AddManyDialogProps): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const { id, name, api_protocol, base_url } = model
  const list = useListedIds({ api_protocol, base_url }, id)
  const siblings = useModels().filter((other) => other.api_protocol === api_protocol && other.base_url === base_url)
  const present = new Set(siblings.map((sibling) => sibling.model))
  const [query, setQuery] = useState('')
  const [testing, setTesting] = useState(true)
  const ids = [...new Set(list.data)]
  const matches = search(ids, query, String)
  const offered = matches.filter((match) => !present.has(match))
  const selection = useSelection(offered)
  const chosen = ids.filter((listed) => selection.ids.has(listed) && !present.has(listed))
  const add = useMutation({
    mutationFn: () => api.fleet.addMany({ workspace, id, model_ids: chosen }),
    onSuccess(added) {
      if (testing) onTest(added)
      onClose()
    },
  })
  const notReady = add.isPending ? t('form.saving') : chosen.length === 0 && t('models.addMany.noneChosen')

  return (
    <Dialog title={t('models.addMany.title')} shape="box" holdsInput onClose={onClose}>
      <DialogForm
        onSubmit={() => !notReady && add.mutate()}
        status={
          <Checkbox checked={testing} onChange={({ target }) => setTesting(target.checked)}>
            {t('models.addMany.test')}
          </Checkbox>
        }
        buttons={
          <>
            <Button onClick={onClose}>{t('common.cancel')}</Button>
            <Button type="submit" variant="primary" disabledReason={notReady}>
              {t('models.addMany.add', { count: chosen.length })}
            </Button>
          </>
        }
      >
        <p className="wrap-anywhere text-muted">{t('models.addMany.intro', { name })}</p>
        <ErrorNotice error={add.error} />
        <SearchInput
          aria-label={t('models.addMany.search')}
          placeholder={t('models.addMany.search')}
          value={query}
          onChange={({ target }) => setQuery(target.value)}
        />
        {list.isFetching && <Status {...BUSY}>{t('form.list.loading')}</Status>}
        <ErrorNotice
          error={list.error}
          action={<Button onClick={() => void list.refetch()}>{t('common.retry')}</Button>}
        />
        {list.data && matches.length === 0 && (
          <p className="text-muted">{t(ids.length > 0 ? 'models.addMany.noMatch' : 'models.addMany.empty')}</p>
        )}
        {matches.length > 0 && (
          <div className="overflow-hidden rounded-lg border">
            <label className={`${ROW} border-b bg-canvas font-medium`}>
              <SelectBox selection={selection} />
              {t('models.bulk.selectAll', { n: offered.length })}
            </label>
            <ul
              tabIndex={0}
              aria-label={t('form.list.label')}
              className="max-h-[30vh] overflow-y-auto -outline-offset-2"
            >
              {matches.slice(0, MOST_SHOWN).map((match) => (
                <li key={match}>
                  <label className={`${ROW} hover:bg-hover`}>
                    {present.has(match) ? (
                      <input type="checkbox" checked disabled className="size-3.5 shrink-0" />
                    ) : (
                      <SelectBox selection={selection} id={match} />
                    )}
                    <span className="flex-1 wrap-anywhere">{match}</span>
                    {present.has(match) && <Badge>{t('models.addMany.present')}</Badge>}
                  </label>
                </li>
              ))}
              {matches.length > MOST_SHOWN && (
                <li className={`${ROW} text-muted`}>{t('models.bulk.more', { n: matches.length - MOST_SHOWN })}</li>
              )}
            </ul>
          </div>
        )}
      </DialogForm>
    </Dialog>
  )
}
