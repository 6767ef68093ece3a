import { type ReactNode, useState } from 'react'
import { useFormContext } from 'react-hook-form'
import { useTranslation } from 'react-i18next'
import { useListedIds, useProtocols } from '#renderer/core/queries.ts'
import { search } from '#renderer/core/search.ts'
import { Combobox } from '#renderer/ui/combobox.tsx'
import { useErrorWording } from '#renderer/ui/error-notice.tsx'
import { BUSY, Status } from '#renderer/ui/status.tsx'
import type { ModelView } from '#shared/models.ts'
import { joinSentences } from '#shared/sentences.ts'
import { FormField } from './form-field.tsx'
import { placeholderIn } from './presets.ts'
import { type Connection, connectionOf, type FormValues, lacksKey } from './values.ts'

/** Nobody scrolls further than this, and drawing thousands of rows would slow each keystroke. */
const MOST_SHOWN = 100

export function ModelField({ saved, onChange }: { saved?: ModelView; onChange: () => void }): ReactNode {
  const { t } = useTranslation()
  const word = useErrorWording()
  const protocols = useProtocols()
  const { getValues, setValue, clearErrors } = useFormContext<FormValues>()
  // The form as it stood on opening the list, so that a half-typed key or address is never sent.
  const [asked, setAsked] = useState<Connection>()
  const [query, setQuery] = useState('')
  const { data: ids = [], error, isFetching, refetch } = useListedIds(asked, saved?.id)
  const matches = search(ids, query, String)
  const shown = matches.slice(0, MOST_SHOWN)

  function ask(): void {
    const values = getValues()
    const ready =
      values.provider || (values.base_url.trim() && !placeholderIn(values.base_url) && !lacksKey(values, saved))
    const connection = ready ? connectionOf(values, protocols, saved) : undefined
    if (error && JSON.stringify(connection) === JSON.stringify(asked)) void refetch()
    setAsked(connection)
    setQuery('')
  }

  function typed(): void {
    setQuery(getValues('model'))
    onChange()
  }

  function pick(id: string): void {
    setValue('model', id)
    clearErrors('model')
    onChange()
  }

  function status(): ReactNode {
    if (!asked) return t('form.list.notReady')
    if (isFetching) return <Status {...BUSY}>{t('form.list.loading')}</Status>
    if (error) {
      return (
        <>
          <p className="font-medium text-bad">{t('form.list.failed')}</p>
          {joinSentences(word(error).message, word(error).hint)}
        </>
      )
    }
    if (shown.length > 0) return t('form.list.count', { shown: shown.length, total: ids.length })
    return t(ids.length > 0 ? 'form.list.noMatch' : 'form.list.empty')
  }

  return (
    <FormField name="model" label={t('form.model')} help={t('form.modelHelp')} onChange={typed}>
      {(control) => (
        <Combobox
          {...control}
          listLabel={t('form.list.label')}
          options={shown}
          status={status()}
          onOpen={ask}
          onPick={pick}
        />
      )}
    </FormField>
  )
}
