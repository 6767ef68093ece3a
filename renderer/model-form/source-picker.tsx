import { Globe, KeyRound, Laptop, type LucideIcon } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { type OfferedPreset, usePresets } from '#renderer/core/queries.ts'
import { search } from '#renderer/core/search.ts'
import { SearchInput } from '#renderer/ui/controls.tsx'
import { Form } from '#renderer/ui/form.tsx'

export const CARD = 'overflow-hidden rounded-xl border bg-surface shadow-xs'

interface SourcePickerProps {
  /** Given a preset's id, `custom` or `local`. */
  onChoose: (source: string) => void
}

/** What a new model starts from, in the wizard and on the Models page. */
export function SourcePicker({ onChoose }: SourcePickerProps): ReactNode {
  const { t } = useTranslation()
  const [query, setQuery] = useState('')
  const found = search(usePresets(), query, ({ id, name, aliases }) => [id, name, ...aliases].join(' '))
  const providers = found.filter(({ local }) => !local)
  const servers = found.filter(({ local }) => local)
  const first = providers[0] ?? servers[0]
  return (
    <>
      <div className={`${CARD} flex min-h-32 flex-col`}>
        <Form
          className="border-b p-3"
          onSubmit={() => {
            if (first && query.trim()) onChoose(first.id)
          }}
        >
          <SearchInput
            aria-label={t('wizard.presets.search')}
            placeholder={t('wizard.presets.search')}
            value={query}
            onChange={(event) => setQuery(event.target.value)}
          />
        </Form>
        <div className="@container relative overflow-y-auto p-1.5">
          <PresetGroup title={t('wizard.presets.providers')} presets={providers} onChoose={onChoose} />
          <PresetGroup title={t('wizard.presets.local')} presets={servers} onChoose={onChoose} />
          <p role="status" className="text-center text-muted not-empty:py-5">
            {!first && t('wizard.presets.none')}
          </p>
        </div>
      </div>
      <div className={`${CARD} grid shrink-0 grid-cols-2 divide-x`}>
        <Choice source="custom" icon={Globe} onChoose={() => onChoose('custom')} />
        <Choice source="local" icon={Laptop} onChoose={() => onChoose('local')} />
      </div>
    </>
  )
}

function PresetGroup({
  title,
  presets,
  onChoose,
}: SourcePickerProps & { title: string; presets: OfferedPreset[] }): ReactNode {
  const { t, i18n } = useTranslation()
  if (presets.length === 0) return null
  return (
    <>
      <p aria-hidden className="px-2 pt-1.5 pb-1 text-xs font-medium text-muted">
        {title}
      </p>
      <ul aria-label={title} className="grid grid-cols-2 @2xl:grid-cols-4">
        {presets.map(({ id, name, aliases, key_variable, key_variable_is_set }) => {
          const ownName = i18n.language === 'zh-CN' && aliases.find((alias) => /\p{Script=Han}/u.test(alias))
          const note = key_variable_is_set ? t('wizard.presets.keyFound', { name: key_variable }) : undefined
          return (
            <li key={id}>
              <button
                type="button"
                title={note}
                onClick={() => onChoose(id)}
                className="flex h-8 w-full items-center gap-2 rounded-md px-2 text-left -outline-offset-2 hover:bg-hover"
              >
                <span
                  aria-hidden
                  className="grid size-5 shrink-0 place-items-center rounded border bg-canvas text-[11px] font-semibold text-muted uppercase"
                >
                  {name[0]}
                </span>
                <span className="truncate">{ownName ? `${ownName} ${name.split(' ')[0]}` : name}</span>
                {note && <KeyRound size={12} className="text-accent" />}
              </button>
            </li>
          )
        })}
      </ul>
    </>
  )
}

interface ChoiceProps {
  source: 'custom' | 'local' | 'demo'
  icon: LucideIcon
  onChoose: () => void
}

export function Choice({ source, icon: Icon, onChoose }: ChoiceProps): ReactNode {
  const { t } = useTranslation()
  return (
    <button
      type="button"
      onClick={onChoose}
      className="flex w-full items-center gap-3 p-3 text-left hover:bg-hover focus-visible:rounded-xl focus-visible:-outline-offset-2"
    >
      <span className="grid size-9 shrink-0 place-items-center rounded-lg bg-accent/10 text-accent">
        <Icon size={18} />
      </span>
      <span>
        <span className="block font-medium">{t(`wizard.source.${source}.title`)}</span>
        <span className="block text-xs text-muted">{t(`wizard.source.${source}.text`)}</span>
      </span>
    </button>
  )
}
