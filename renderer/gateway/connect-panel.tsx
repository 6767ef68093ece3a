import { Boxes } from 'lucide-react'
import { Tabs } from 'radix-ui'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { DEFAULT_SHELL } from '#renderer/core/default-shell.ts'
import { useModels } from '#renderer/core/queries.ts'
import { navigate } from '#renderer/core/route.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { useChoices } from '#renderer/routes/use-choices.ts'
import { useRoutes } from '#renderer/routes/use-routes.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Select } from '#renderer/ui/controls.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { EmptyState } from '#renderer/ui/page.tsx'
import { TabList } from '#renderer/ui/tab-list.tsx'
import { AGENT_IDS, AGENTS } from '#shared/agents.ts'
import { geminiJavaScriptCanSend } from '#shared/gemini-model-name.ts'
import { SHELLS } from '#shared/shells.ts'
import { capacityNamed, manualSnippet, runSnippet } from './agent-snippets.ts'
import { ChoiceOptions } from './choice-options.tsx'
import { type NewToken, useGateway } from './queries.ts'
import { curlSnippet, type Language, LANGUAGES, SDKS } from './sdk-snippets.ts'
import { Snippet } from './snippet.tsx'

const PLACEHOLDER = 'YOUR_TOKEN'

const keysOf = <Table extends object>(table: Table): (keyof Table)[] => Object.keys(table) as (keyof Table)[]

const TOOLS = [
  ...AGENT_IDS.map((id) => ({ id, title: AGENTS[id].title })),
  ...[...keysOf(SDKS), 'curl'].map((id) => ({ id, title: id })),
]

export function ConnectPanel({ fresh }: { fresh?: NewToken }): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const { url, port } = useGateway()
  const models = useModels()
  const routes = useRoutes()
  const choices = useChoices()
  const names = choices.map(({ name }) => name)
  const [tool, setTool] = useState('claude')
  const [chosen, setChosen] = useState('')
  const [shellName, setShellName] = useState(DEFAULT_SHELL)
  const [language, setLanguage] = useState<Language>('Python')

  const byDefault = choices.find(({ is_default }) => is_default)
  const model = names.includes(chosen) ? chosen : byDefault ? 'default' : names[0]
  if (!model) return <NoModels hasAny={models.length > 0} />

  const capacity = capacityNamed(model === 'default' ? byDefault?.name : model, models, routes)
  const connection = { url: url ?? `http://127.0.0.1:${port}`, token: fresh?.token ?? PLACEHOLDER, model }
  const shell = SHELLS[shellName]
  const agent = AGENT_IDS.find((id) => id === tool)
  const sdk = keysOf(SDKS).find((id) => id === tool)
  const usesGeminiJavaScript = agent
    ? AGENTS[agent].protocol === 'gemini_generate_content'
    : sdk === 'Gemini' && language === 'JavaScript'
  const unsendable = usesGeminiJavaScript && !geminiJavaScriptCanSend(model) && (
    <Notice tone="warn">{t('gateway.connect.unsendable')}</Notice>
  )
  const prerequisites = (
    <p className="text-xs text-muted *:mr-1 *:text-warn">
      {!url && <span>{t('gateway.connect.off')}</span>}
      {agent && fresh && !fresh.fallback && <span>{t('gateway.connect.noFallback', { name: fresh.name })}</span>}
      {!fresh && t('gateway.connect.placeholder', { placeholder: PLACEHOLDER })}
    </p>
  )

  return (
    <Tabs.Root value={tool} onValueChange={setTool} asChild>
      <section aria-label={t('gateway.connect.title')} className="min-w-0 flex-1 overflow-y-auto pb-4 pl-5 pr-3">
        <h2 className="flex h-13 items-center font-semibold">{t('gateway.connect.title')}</h2>
        <div className="flex *:h-auto *:flex-wrap [&_button]:h-7 [&_button]:px-2">
          <TabList label={t('gateway.connect.tool')} tabs={TOOLS} />
        </div>
        <Tabs.Content value={tool} tabIndex={-1} className="mt-3 max-w-3xl space-y-4 outline-none">
          <div className="flex gap-3">
            <Field label={t('gateway.connect.model')} className="flex-1">
              {(control) => (
                <Select {...control} value={model} onChange={(event) => setChosen(event.target.value)}>
                  {byDefault && (
                    <option value="default">{t('gateway.connect.default', { name: byDefault.name })}</option>
                  )}
                  <ChoiceOptions />
                </Select>
              )}
            </Field>
            {sdk ? (
              <SelectField
                label={t('gateway.connect.language')}
                options={LANGUAGES}
                value={language}
                onChange={setLanguage}
              />
            ) : (
              <SelectField
                label={t('gateway.connect.shell')}
                options={keysOf(SHELLS)}
                value={shellName}
                onChange={setShellName}
              />
            )}
          </div>

          {agent ? (
            <>
              <Snippet
                title={t('gateway.connect.run')}
                note={t('gateway.connect.runText')}
                code={runSnippet(agent, { model, workspace }, shell)}
              >
                <p className="text-xs text-muted">
                  {t('budgets.runBudget')} <code className="whitespace-nowrap">--budget USD</code>
                </p>
                {!capacity.context_window && (
                  <p className="text-xs text-muted">
                    {t('gateway.connect.contextWindow')} <code className="whitespace-nowrap">--context-window N</code>
                  </p>
                )}
              </Snippet>
              {unsendable || (
                <Snippet
                  title={t('gateway.connect.manual')}
                  note={t(`gateway.connect.note.${agent}`)}
                  code={manualSnippet(agent, { ...connection, ...capacity }, shell)}
                >
                  {prerequisites}
                </Snippet>
              )}
            </>
          ) : (
            unsendable || (
              <Snippet
                title={t('gateway.connect.request')}
                code={sdk ? SDKS[sdk](connection)[language] : curlSnippet(connection, shell)}
              >
                {prerequisites}
              </Snippet>
            )
          )}
        </Tabs.Content>
      </section>
    </Tabs.Root>
  )
}

interface SelectFieldProps<Option> {
  label: string
  options: readonly Option[]
  value: Option
  onChange: (option: Option) => void
}

function SelectField<Option extends string>({ label, options, value, onChange }: SelectFieldProps<Option>): ReactNode {
  return (
    <Field label={label} className="w-36">
      {(control) => (
        <Select {...control} value={value} onChange={(event) => onChange(event.target.value as Option)}>
          {options.map((option) => (
            <option key={option}>{option}</option>
          ))}
        </Select>
      )}
    </Field>
  )
}

function NoModels({ hasAny }: { hasAny: boolean }): ReactNode {
  const { t } = useTranslation()
  return (
    <EmptyState icon={Boxes} title={t('gateway.connect.noModels')} text={t('gateway.connect.noModelsText')}>
      <Button variant="primary" onClick={() => (hasAny ? navigate('models') : navigate('models', 'new'))}>
        {t(hasAny ? 'gateway.connect.models' : 'gateway.connect.add')}
      </Button>
    </EmptyState>
  )
}
