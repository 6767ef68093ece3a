import { Plus } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { search } from '#renderer/core/search.ts'
import { SelectBox, useSelection } from '#renderer/models/selection.tsx'
import { Button } from '#renderer/ui/button.tsx'
import { SearchInput, Select } from '#renderer/ui/controls.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Form } from '#renderer/ui/form.tsx'
import { Badge } from '#renderer/ui/status.tsx'
import { REQUIRED_PROBES } from '#renderer/verification/probes.ts'
import type { ProtocolInfo } from '#shared/catalog.ts'
import type { ModelKind } from '#shared/models.ts'
import type { ModelsToAdd } from '#shared/providers.ts'

/** Drawing thousands of rows would slow each keystroke. */
const MOST_SHOWN = 200

const ROW = 'flex min-h-8 min-w-0 flex-1 items-center gap-2.5 px-3 select-none'

const takeFocus = (input: HTMLElement | null): void => input?.focus()

interface ModelChoiceProps {
  /** The endpoint's own list. Empty where it has none. */
  listed: string[]
  /** The ids that the provider has already. */
  present?: string[]
  protocol: ProtocolInfo
  keyCount: number
  add: { mutate: (models: ModelsToAdd[]) => void; isPending: boolean; error: unknown }
  /** The Back or Cancel button. */
  leave: ReactNode
  /** Shown above the list. */
  children?: ReactNode
}

/** Ticks models from an endpoint's list. An id that is not listed is typed into the search field. */
export function ModelChoice(props: ModelChoiceProps): ReactNode {
  const { listed, protocol, keyCount, add, leave, children } = props
  const { t } = useTranslation()
  const [query, setQuery] = useState('')
  const [typed, setTyped] = useState<string[]>([])
  const [kinds, setKinds] = useState<ReadonlyMap<string, ModelKind>>(new Map())
  const present = new Set(props.present)
  const ids = [...new Set([...typed, ...listed])].toSorted((a, b) => Number(present.has(a)) - Number(present.has(b)))
  const matches = search(ids, query, String)
  const offered = matches.filter((id) => !present.has(id))
  const selection = useSelection(offered)
  const chosen = ids.filter((id) => selection.ids.has(id) && !present.has(id))
  const unlisted = ids.includes(query.trim()) ? '' : query.trim()
  const searchLabel = t(listed.length > 0 ? 'providers.choice.search' : 'providers.choice.type')

  // A list does not say what its models do, so the id gives the first guess, which the row shows and can change.
  const kindOf = (id: string): ModelKind =>
    kinds.get(id) ?? (protocol.kinds.includes('embedding') && /embed/i.test(id) ? 'embedding' : 'chat')
  // Each further key of a pool takes one probe.
  const requests = chosen.reduce((sum, id) => sum + REQUIRED_PROBES[kindOf(id)].length + Math.max(keyCount - 1, 0), 0)

  function tick(id: string): void {
    if (!ids.includes(id)) setTyped([id, ...typed])
    if (!selection.ids.has(id)) selection.toggle(id, false)
    setQuery('')
  }

  /** Enter ticks the only match, or else the id as typed. It never starts the test, which may be billed. */
  function tickMatch(): void {
    const match =
      unlisted && matches.length > 0 && listed.length > 0 ? matches.length === 1 && matches[0] : query.trim()
    if (match) tick(match)
  }

  function submit(): void {
    const byKind = Map.groupBy(chosen, kindOf)
    add.mutate(Array.from(byKind, ([kind, model_ids]) => ({ api_protocol: protocol.id, kind, model_ids })))
  }

  return (
    <>
      <div className="flex min-h-0 flex-1 flex-col gap-3 px-5 py-4">
        {children}
        <Form className="flex gap-2" onSubmit={tickMatch}>
          <SearchInput
            ref={takeFocus}
            aria-label={searchLabel}
            placeholder={searchLabel}
            value={query}
            onChange={({ target }) => setQuery(target.value)}
            className="flex-1"
          />
          {unlisted && (
            <Button icon={Plus} onClick={() => tick(unlisted)}>
              {t('providers.choice.useTyped')}
            </Button>
          )}
        </Form>
        {matches.length === 0 ? (
          <p role="status" className="py-6 text-center text-balance text-muted">
            {t(listed.length > 0 ? 'providers.choice.noMatch' : 'providers.choice.noList')}
          </p>
        ) : (
          <div className="flex min-h-16 flex-col overflow-hidden rounded-lg border">
            <div className="flex shrink-0 border-b bg-canvas">
              <label className={`${ROW} font-medium`}>
                <SelectBox selection={selection} />
                {t('providers.choice.all', { n: offered.length })}
              </label>
            </div>
            <ul tabIndex={0} aria-label={t('form.list.label')} className="overflow-y-auto -outline-offset-2">
              {matches.slice(0, MOST_SHOWN).map((id) => (
                <li key={id} className="flex items-center pr-2 hover:bg-canvas">
                  <label className={ROW}>
                    {present.has(id) ? (
                      <input type="checkbox" checked disabled className="size-3.5 shrink-0" />
                    ) : (
                      <SelectBox selection={selection} id={id} />
                    )}
                    <span className="wrap-anywhere">{id}</span>
                  </label>
                  {present.has(id) && <Badge>{t('providers.choice.present')}</Badge>}
                  {selection.ids.has(id) && !present.has(id) && protocol.kinds.length > 1 && (
                    <Select
                      quiet
                      aria-label={t('providers.choice.kindOf', { id })}
                      value={kindOf(id)}
                      onChange={({ target }) => setKinds(new Map(kinds).set(id, target.value as ModelKind))}
                    >
                      {protocol.kinds.map((kind) => (
                        <option key={kind} value={kind}>
                          {t(`form.kinds.${kind}`)}
                        </option>
                      ))}
                    </Select>
                  )}
                </li>
              ))}
              {matches.length > MOST_SHOWN && (
                <li className={`${ROW} text-muted`}>{t('providers.more', { n: matches.length - MOST_SHOWN })}</li>
              )}
            </ul>
          </div>
        )}
        <ErrorNotice error={add.error} />
      </div>
      <div className="flex items-center gap-3 border-t px-5 py-3">
        {leave}
        <p role="status" className="min-w-0 flex-1 text-right text-xs text-muted">
          {chosen.length > 0 && t('providers.choice.requests', { count: requests })}
        </p>
        <Button
          variant="primary"
          disabledReason={add.isPending ? t('form.saving') : chosen.length === 0 && t('providers.choice.noneChosen')}
          onClick={submit}
        >
          {chosen.length > 0
            ? t('providers.choice.submit', { count: chosen.length })
            : t('providers.choice.submitNone')}
        </Button>
      </div>
    </>
  )
}
