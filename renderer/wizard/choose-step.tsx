import { useMutation } from '@tanstack/react-query'
import { ArchiveRestore, ArrowRight, FlaskConical, Import, Radar } from 'lucide-react'
import { type ReactNode, useId, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useOpenRestore } from '#renderer/backups/restore-host.tsx'
import { useSaveModel } from '#renderer/core/mutations.ts'
import { queryClient, useModels, useProtocols } from '#renderer/core/queries.ts'
import { navigate } from '#renderer/core/route.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { DemoButton } from '#renderer/inspection/demo-button.tsx'
import { suggestName } from '#renderer/model-form/names.ts'
import { CARD, Choice, SourcePicker } from '#renderer/model-form/source-picker.tsx'
import { protocolOf } from '#renderer/model-form/values.ts'
import { dismiss, startTest, useTestJob } from '#renderer/providers/jobs.ts'
import { ImportDialog } from '#renderer/transfer/import-dialog.tsx'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Select } from '#renderer/ui/controls.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { StepHeading } from './step-heading.tsx'
import { rememberUnfinished, type Unfinished } from './use-unfinished.ts'

interface ChooseStepProps {
  unfinished?: Unfinished
  /** Ends the wizard, and then goes on. */
  leave: (then: () => void) => void
}

export function ChooseStep({ unfinished, leave }: ChooseStepProps): ReactNode {
  const { t } = useTranslation()
  const protocols = useProtocols()
  const taken = useModels().map(({ name }) => name)
  const [protocol, setProtocol] = useState(protocolOf(protocols).id)
  const [importing, setImporting] = useState(false)
  const openRestore = useOpenRestore()
  const selectId = useId()
  const save = useSaveModel()
  const workspace = useWorkspace()
  const failedTest = useTestJob(unfinished?.provider.id)
  async function discard(): Promise<void> {
    if (!unfinished) return
    await api.providers.remove({ workspace, id: unfinished.provider.id, force: true })
    await dismiss(workspace, failedTest)
  }
  const start = useMutation({ mutationFn: discard })
  const demo = useMutation({
    mutationFn: async () => {
      await discard()
      const fields = await api.demo.model({ api_protocol: protocol })
      const model = await save.mutateAsync({ ...fields, name: suggestName(fields.name, taken) })
      await startTest(workspace, [model])
      // The next step needs the provider that the model has brought.
      await queryClient.invalidateQueries({ queryKey: ['keys', workspace] })
      return model.provider_id
    },
    onSuccess: (id) => rememberUnfinished('demo', id),
  })
  const busy = start.isPending || demo.isPending

  function choose(source: string): void {
    if (source === unfinished?.source) navigate('setup', source, unfinished.provider.id)
    else if (!busy) start.mutate(undefined, { onSuccess: () => navigate('setup', source) })
  }
  function chooseDemo(): void {
    if (!busy) demo.mutate(undefined, { onSuccess: (id) => navigate('setup', 'demo', id) })
  }

  return (
    <div className="mt-[2vh] flex min-h-0 w-full max-w-3xl flex-col gap-3">
      <div className="flex items-end justify-between gap-4">
        <StepHeading title={t('wizard.choose.title')} text={t('wizard.choose.text')} />
        <div className="flex shrink-0 gap-2">
          <Button icon={Import} onClick={() => setImporting(true)}>
            {t('wizard.import')}
          </Button>
          <Button icon={ArchiveRestore} onClick={() => openRestore({ onRestored: () => navigate('models') })}>
            {t('wizard.restore')}
          </Button>
        </div>
      </div>
      {importing && <ImportDialog onClose={() => setImporting(false)} />}
      {unfinished && (
        <Notice
          tone="warn"
          action={<Button onClick={() => choose(unfinished.source)}>{t('wizard.unfinished.resume')}</Button>}
        >
          {t('wizard.unfinished.text', { name: unfinished.provider.name })}
        </Notice>
      )}
      <button
        type="button"
        onClick={() => choose('find')}
        className="flex shrink-0 items-center gap-3 rounded-xl border border-accent/40 bg-surface p-3 text-left shadow-xs hover:border-accent"
      >
        <span className="grid size-9 shrink-0 place-items-center rounded-lg bg-solid text-on-solid">
          <Radar size={18} />
        </span>
        <span className="flex-1">
          <span className="block font-medium">{t('finder.title')}</span>
          <span className="block text-xs text-muted">{t('finder.offer')}</span>
        </span>
        <ArrowRight size={16} className="mr-1 text-accent" />
      </button>
      <SourcePicker onChoose={choose} />
      <div className={`${CARD} flex shrink-0 items-center`}>
        <Choice source="demo" icon={FlaskConical} onChoose={chooseDemo} />
        <div className="flex shrink-0 items-center gap-3 px-3">
          <label htmlFor={selectId} className="text-muted">
            {t('wizard.demoProtocol')}
          </label>
          <Select id={selectId} value={protocol} onChange={(event) => setProtocol(event.target.value)} className="w-56">
            {protocols.map(({ id, label }) => (
              <option key={id} value={id}>
                {label}
              </option>
            ))}
          </Select>
        </div>
      </div>
      <div className="flex shrink-0 items-center justify-end gap-3">
        <p className="text-muted">{t('inspection.demo.offer')}</p>
        <DemoButton leave={leave} />
      </div>
      <ErrorNotice error={start.error ?? demo.error} />
    </div>
  )
}
