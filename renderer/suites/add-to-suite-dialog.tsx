import { useMutation } from '@tanstack/react-query'
import { ListChecks, Plus } from 'lucide-react'
import { type ReactNode, Suspense } from 'react'
import { useTranslation } from 'react-i18next'
import { navigate } from '#renderer/core/route.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { DialogForm } from '#renderer/ui/dialog-form.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { type SuiteCase, type SuitePrompt, variablesOf } from '#shared/suite-file.ts'
import type { StoredSuite } from '#shared/suites.ts'
import { BLANK_SUITE } from './dialogs.tsx'
import { refreshSuites, useSuites } from './queries.ts'

const WITH_SYSTEM: SuitePrompt = [
  { role: 'system', content: '{{system}}' },
  { role: 'user', content: '{{prompt}}' },
]
const CHOICE = 'flex w-full items-center gap-2 px-3 py-2 text-left -outline-offset-2 hover:bg-hover'

interface AddToSuiteProps {
  text: string
  system: string
  onClose: () => void
}

/** The message fills the variable `prompt`, or else the last one, which is where a template puts the question. */
function caseFor(prompts: SuitePrompt[], text: string, system: string): SuiteCase {
  const variables = variablesOf(prompts)
  const name = variables.includes('prompt') ? 'prompt' : variables.findLast((each) => each !== 'system')
  return { vars: { ...(variables.includes('system') && { system }), [name ?? 'prompt']: text }, assert: [] }
}

/** Makes a case of a playground message, in the suite that is clicked. */
export function AddToSuiteDialog(props: AddToSuiteProps): ReactNode {
  return (
    <Suspense>
      <SuiteChoice {...props} />
    </Suspense>
  )
}

function SuiteChoice({ text, system, onClose }: AddToSuiteProps): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const suites = useSuites()

  function create(): Promise<StoredSuite> {
    const base = t('suites.add.newName')
    let name: string = base
    for (let n = 2; suites.some((suite) => suite.name === name); n++) name = `${base} ${n}`
    const prompts = system.trim() ? [WITH_SYSTEM] : []
    return api.suites.create({
      workspace,
      name,
      suite: { ...BLANK_SUITE, prompts, tests: [caseFor(prompts, text, system)] },
    })
  }

  async function addTo(id: string): Promise<StoredSuite> {
    const { suite } = await api.suites.get({ workspace, id })
    return api.suites.addCase({ workspace, id, case: caseFor(suite.prompts, text, system) })
  }

  const add = useMutation({ mutationFn: (id?: string) => (id ? addTo(id) : create()), onSuccess: refreshSuites })
  const choose = (id?: string): void => (add.isPending ? undefined : add.mutate(id))
  const added = add.data
  return (
    <Dialog title={t('suites.add.open')} shape="box" onClose={onClose}>
      {added ? (
        <DialogForm
          key="added"
          onSubmit={onClose}
          buttons={
            <>
              <Button onClick={() => navigate('suites', 'cases', added.id)}>{t('suites.add.show')}</Button>
              <Button type="submit" variant="primary" autoFocus>
                {t('transfer.done')}
              </Button>
            </>
          }
        >
          <Notice tone="info" title={t('suites.add.done', { name: added.name, n: added.suite.tests.length })}>
            {t('suites.add.next')}
          </Notice>
        </DialogForm>
      ) : (
        <div className="space-y-3 overflow-y-auto p-5">
          <p className="line-clamp-3 border-l-2 border-edge pl-3 wrap-anywhere text-muted">{text}</p>
          <div className="divide-y overflow-hidden rounded-lg border">
            {suites.map(({ id, name, cases }) => (
              <button key={id} type="button" className={CHOICE} onClick={() => choose(id)}>
                <ListChecks size={14} className="text-muted" />
                <span className="flex-1 truncate font-medium">{name}</span>
                <span className="text-xs text-muted">{t('suites.cases', { count: cases })}</span>
              </button>
            ))}
            <button type="button" className={CHOICE} onClick={() => choose()}>
              <Plus size={14} className="text-muted" />
              {t('suites.new')}
            </button>
          </div>
          <ErrorNotice error={add.error} />
        </div>
      )}
    </Dialog>
  )
}
