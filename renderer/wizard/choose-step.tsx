import { useMutation } from '@tanstack/react-query'
import { ArchiveRestore, FlaskConical, Import } from 'lucide-react'
import { type ReactNode, useId, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useOpenRestore } from '#renderer/backups/restore-host.tsx'
import { useModelAction, useSaveModel } from '#renderer/core/mutations.ts'
import { useModels, useProtocols } from '#renderer/core/queries.ts'
import { navigate } from '#renderer/core/route.ts'
import { CARD, Choice, SourcePicker } from '#renderer/model-form/source-picker.tsx'
import { protocolOf, suggestName } from '#renderer/model-form/values.ts'
import { ImportDialog } from '#renderer/transfer/import-dialog.tsx'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Select } from '#renderer/ui/controls.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import type { ModelView } from '#shared/models.ts'
import { StepHeading } from './step-heading.tsx'
import type { Unfinished } from './use-unfinished.ts'

interface ChooseStepProps {
  unfinished?: Unfinished
  onDemoSaved: (model: ModelView) => void
}

export function ChooseStep({ unfinished, onDemoSaved }: ChooseStepProps): ReactNode {
  const { t } = useTranslation()
  const protocols = useProtocols()
  const taken = useModels().map(({ name }) => name)
  const [protocol, setProtocol] = useState(protocolOf(protocols).id)
  const [importing, setImporting] = useState(false)
  const openRestore = useOpenRestore()
  const selectId = useId()
  const save = useSaveModel()
  const act = useModelAction()
  const discard = async (): Promise<unknown> =>
    unfinished && act.mutateAsync({ action: 'remove', id: unfinished.model.id })
  const start = useMutation({
    mutationFn: (_source: string) => discard(),
    onSuccess: (_, source) => navigate('setup', source),
  })
  const demo = useMutation({
    mutationFn: async () => {
      await discard()
      const fields = await api.demo.model({ api_protocol: protocol })
      return save.mutateAsync({ ...fields, name: suggestName(fields.name, taken) })
    },
    onSuccess: onDemoSaved,
  })
  const busy = start.isPending || demo.isPending

  function choose(source: string): void {
    if (source === unfinished?.source) navigate('setup', source, unfinished.model.id)
    else if (!busy) start.mutate(source)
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
          {t('wizard.unfinished.text', { name: unfinished.model.name })}
        </Notice>
      )}
      <SourcePicker onChoose={choose} />
      <div className={`${CARD} flex shrink-0 items-center`}>
        <Choice source="demo" icon={FlaskConical} onChoose={() => busy || demo.mutate()} />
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
      <ErrorNotice error={start.error ?? demo.error} />
    </div>
  )
}
