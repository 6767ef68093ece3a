import { ChevronLeft, ChevronRight, Plus, Trash2, Undo2 } from 'lucide-react'
import { type ComponentProps, type ReactNode, useRef, useState } from 'react'
import { flushSync } from 'react-dom'
import { useTranslation } from 'react-i18next'
import { Button } from '#renderer/ui/button.tsx'
import { MAX_CASES, type SuiteCase, type SuiteFile, variablesOf } from '#shared/suite-file.ts'
import { AssertionList } from './assertion-list.tsx'

const PAGE_SIZE = 25

interface CaseTableProps {
  suite: SuiteFile
  onChange: (edit: Partial<SuiteFile>) => void
}

export function CaseTable({ suite: { prompts, defaultTest, tests }, onChange }: CaseTableProps): ReactNode {
  const { t } = useTranslation()
  const body = useRef<HTMLTableSectionElement>(null)
  const [wantedPage, setPage] = useState(0)
  const [deleted, setDeleted] = useState<{ index: number; test: SuiteCase }[]>([])
  const lastPage = Math.max(0, Math.ceil(tests.length / PAGE_SIZE) - 1)
  const page = Math.min(wantedPage, lastPage)
  const first = page * PAGE_SIZE
  const shown = tests.slice(first, first + PAGE_SIZE)
  // A value stays in sight after its variable has left the prompts.
  const variables = [
    ...new Set([...variablesOf(prompts), ...[defaultTest, ...tests].flatMap(({ vars }) => Object.keys(vars))]),
  ]
  const lastDeleted = deleted.at(-1)

  function insert(index: number, test: SuiteCase): void {
    flushSync(() => {
      onChange({ tests: tests.toSpliced(index, 0, test) })
      setPage(Math.floor(index / PAGE_SIZE))
    })
    body.current?.rows[index % PAGE_SIZE]?.querySelector('textarea')?.focus()
  }

  return (
    <section aria-label={t('suites.tabs.cases')} className="space-y-2">
      <div className="flex items-center gap-2">
        <h2 className="flex-1 font-semibold">{t('suites.tabs.cases')}</h2>
        {lastPage > 0 && (
          <>
            <span className="text-muted tabular-nums">
              {t('suites.edit.page', { from: first + 1, to: first + shown.length, total: tests.length })}
            </span>
            <Button
              icon={ChevronLeft}
              aria-label={t('suites.edit.previous')}
              onClick={() => setPage(page > 0 ? page - 1 : lastPage)}
            />
            <Button
              icon={ChevronRight}
              aria-label={t('suites.edit.next')}
              onClick={() => setPage(page < lastPage ? page + 1 : 0)}
            />
          </>
        )}
        {lastDeleted && (
          <Button
            icon={Undo2}
            onClick={() => {
              setDeleted(deleted.slice(0, -1))
              insert(lastDeleted.index, lastDeleted.test)
            }}
          >
            {t('suites.edit.undo')}
          </Button>
        )}
        <Button
          icon={Plus}
          disabledReason={tests.length >= MAX_CASES && t('suites.edit.full', { max: MAX_CASES })}
          onClick={() => insert(tests.length, { vars: {}, assert: [] })}
        >
          {t('suites.edit.addCase')}
        </Button>
      </div>
      <div className="relative overflow-x-auto rounded-xl border">
        <table
          aria-label={t('suites.tabs.cases')}
          style={{ minWidth: `${38 + variables.length * 10}rem` }}
          className="w-full table-fixed text-left"
        >
          <thead>
            <tr className="border-b bg-canvas text-xs text-muted *:px-3 *:py-1.5 *:font-medium">
              <th className="w-12">#</th>
              <th className="w-32 wide:w-44">{t('suites.edit.description')}</th>
              {variables.map((name) => (
                <th key={name} className="truncate font-mono">
                  {name}
                </th>
              ))}
              <th className="w-104">{t('suites.edit.checks')}</th>
              <td className="w-10" />
            </tr>
          </thead>
          <tbody>
            <tr className="bg-canvas/60 *:p-1 *:align-top">
              <th scope="row" colSpan={2} className="font-medium">
                <span className="block px-2 py-1.5">{t('suites.edit.everyCase')}</span>
              </th>
              <CaseCells
                label={t('suites.edit.everyCase')}
                test={defaultTest}
                variables={variables}
                onChange={(edit) => onChange({ defaultTest: { ...defaultTest, ...edit } })}
              />
              <td />
            </tr>
          </tbody>
          <tbody ref={body}>
            {shown.map((test, offset) => {
              const index = first + offset
              const label = t('suites.edit.case', { n: index + 1 })
              const change = (edit: Partial<SuiteCase>): void =>
                onChange({ tests: tests.with(index, { ...test, ...edit }) })
              return (
                <tr key={index} className="border-t *:p-1 *:align-top">
                  <th scope="row" className="font-normal text-muted tabular-nums">
                    <span className="block py-1.5 pl-2">{index + 1}</span>
                  </th>
                  <td>
                    <CellText
                      aria-label={`${label}: ${t('suites.edit.description')}`}
                      placeholder={t('suites.optional')}
                      value={test.description ?? ''}
                      onChange={({ target }) => change({ description: target.value || undefined })}
                    />
                  </td>
                  <CaseCells
                    label={label}
                    test={test}
                    defaults={defaultTest.vars}
                    variables={variables}
                    onChange={change}
                  />
                  <td>
                    <Button
                      variant="ghost"
                      icon={Trash2}
                      aria-label={t('suites.edit.deleteCase', { n: index + 1 })}
                      onClick={() => {
                        setDeleted([...deleted, { index, test }])
                        onChange({ tests: tests.toSpliced(index, 1) })
                      }}
                    />
                  </td>
                </tr>
              )
            })}
          </tbody>
        </table>
      </div>
    </section>
  )
}

interface CaseCellsProps {
  label: string
  test: SuiteCase
  variables: string[]
  /** Absent for the row that holds them. */
  defaults?: SuiteCase['vars']
  onChange: (edit: Partial<Omit<SuiteCase, 'description'>>) => void
}

function CaseCells({ label, test, variables, defaults, onChange }: CaseCellsProps): ReactNode {
  const { t } = useTranslation()
  const values = new Map(Object.entries(test.vars))
  const fallbacks = new Map(Object.entries(defaults ?? {}))

  /** An emptied cell takes the default again. */
  function setValue(name: string, value: string): void {
    const { [name]: _, ...others } = test.vars
    const isUnset = !value && (!defaults || fallbacks.has(name))
    onChange({ vars: isUnset ? others : { ...test.vars, [name]: value } })
  }

  function placeholderOf(name: string): string | undefined {
    if (values.has(name)) return undefined
    return defaults ? (fallbacks.get(name) ?? t('suites.edit.value')) : t('suites.edit.noDefault')
  }

  return (
    <>
      {variables.map((name) => (
        <td key={name}>
          <CellText
            aria-label={`${label}: ${name}`}
            placeholder={placeholderOf(name)}
            value={values.get(name) ?? ''}
            onChange={({ target }) => setValue(name, target.value)}
          />
        </td>
      ))}
      <td>
        <AssertionList label={label} assertions={test.assert} onChange={(assert) => onChange({ assert })} />
      </td>
    </>
  )
}

function CellText(props: ComponentProps<'textarea'>): ReactNode {
  return (
    <textarea
      spellCheck={false}
      {...props}
      className="block field-sizing-content max-h-40 w-full resize-none rounded-md px-2 py-1.5 -outline-offset-1 placeholder:text-muted/75 hover:bg-hover focus:bg-surface"
    />
  )
}
