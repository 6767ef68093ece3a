// Making, naming, exporting and deleting a suite.
import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { navigate, redirect } from '#renderer/core/route.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { ConfirmDialog } from '#renderer/ui/confirm-dialog.tsx'
import { Input } from '#renderer/ui/controls.tsx'
import { DialogForm } from '#renderer/ui/dialog-form.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { FileField, useChosenFile } from '#renderer/ui/file-field.tsx'
import { SaveDialog } from '#renderer/ui/save-dialog.tsx'
import type { SuiteFile } from '#shared/suite-file.ts'
import type { StoredSuite } from '#shared/suites.ts'
import { saveEdits } from './edits.ts'
import { refreshSuites } from './queries.ts'

interface ActionDialogProps {
  title: string
  submit: string
  /** What must be filled in first. */
  lacking: string | false
  action: () => Promise<void>
  onClose: () => void
  children: ReactNode
}

/** A form that closes once its action has succeeded, and otherwise shows why not. */
export function ActionDialog({ title, submit, lacking, action, onClose, children }: ActionDialogProps): ReactNode {
  const { t } = useTranslation()
  const { mutate, isPending, error } = useMutation({ mutationFn: action })
  const obstacle = isPending ? t('common.working') : lacking
  return (
    <Dialog title={title} shape="box" holdsInput onClose={onClose}>
      <DialogForm
        onSubmit={() => obstacle || mutate(undefined, { onSuccess: onClose })}
        notes={<ErrorNotice error={error} />}
        buttons={
          <>
            <Button onClick={onClose}>{t('common.cancel')}</Button>
            <Button type="submit" variant="primary" disabledReason={obstacle}>
              {submit}
            </Button>
          </>
        }
      >
        {children}
      </DialogForm>
    </Dialog>
  )
}

interface NameDialogProps extends Pick<ActionDialogProps, 'title' | 'submit' | 'onClose'> {
  initial?: string
  action: (name: string) => Promise<void>
}

function NameDialog({ initial = '', action, ...dialog }: NameDialogProps): ReactNode {
  const { t } = useTranslation()
  const [name, setName] = useState(initial)
  return (
    <ActionDialog {...dialog} lacking={!name.trim() && t('suites.needsName')} action={() => action(name)}>
      <Field label={t('suites.name')}>
        {(control) => <Input {...control} value={name} onChange={({ target }) => setName(target.value)} />}
      </Field>
    </ActionDialog>
  )
}

async function openCases({ id }: StoredSuite): Promise<void> {
  await refreshSuites()
  navigate('suites', 'cases', id)
}

export const BLANK_SUITE: SuiteFile = {
  prompts: [],
  defaultTest: { vars: {}, assert: [] },
  tests: [{ vars: {}, assert: [] }],
}

interface NewSuiteDialogProps {
  suite?: SuiteFile
  onCreated?: () => void
  onClose: () => void
}

export function NewSuiteDialog({ suite = BLANK_SUITE, onCreated, onClose }: NewSuiteDialogProps): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  async function create(name: string): Promise<void> {
    await openCases(await api.suites.create({ workspace, name, suite }))
    onCreated?.()
  }
  return <NameDialog title={t('suites.new')} submit={t('suites.create')} action={create} onClose={onClose} />
}

export function ImportDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const [file, setFile] = useChosenFile()
  const source = { path: file.path, file_name: file.release && file.name }
  return (
    <ActionDialog
      title={t('suites.import.open')}
      submit={t('suites.import.submit')}
      lacking={!file.path && t('transfer.needsFile')}
      action={async () => openCases(await api.suites.importFile({ workspace, ...source }))}
      onClose={onClose}
    >
      <p className="text-muted">{t('suites.import.text')}</p>
      <FileField label={t('transfer.file')} help={t('suites.import.help')} value={file} onChange={setFile} />
    </ActionDialog>
  )
}

interface SuiteDialogProps {
  suite: StoredSuite
  onClose: () => void
}

export function RenameDialog({ suite: { id, name }, onClose }: SuiteDialogProps): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  async function rename(next: string): Promise<void> {
    await api.suites.rename({ workspace, id, name: next })
    await refreshSuites()
  }
  const label = t('suites.rename')
  return <NameDialog title={label} submit={label} initial={name} action={rename} onClose={onClose} />
}

export function ExportDialog({ suite: { id }, onClose }: SuiteDialogProps): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  return (
    <SaveDialog
      title={t('suites.export.suite')}
      suggestedName="modelbay-suite.yaml"
      write={async (target, signal) => {
        await saveEdits(workspace, id)
        return api.suites.exportFile({ workspace, id, ...target }, { signal })
      }}
      headline={() => t('suites.export.done')}
      onClose={onClose}
    >
      <p className="text-muted">{t('suites.export.suiteText')}</p>
    </SaveDialog>
  )
}

export function DeleteDialog({ suite: { id, name }, onClose }: SuiteDialogProps): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const remove = useMutation({
    mutationFn: () => api.suites.remove({ workspace, id }),
    onSuccess: () => redirect('suites'),
  })
  return (
    <ConfirmDialog
      title={t('suites.delete.title', { name })}
      text={t('suites.delete.text')}
      submit={t('suites.delete.submit')}
      action={remove}
      onConfirm={remove.mutate}
      onClose={onClose}
    />
  )
}
