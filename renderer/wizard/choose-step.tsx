import { useMutation } from '@tanstack/react-query'
import { ChevronRight, FlaskConical, Globe, Laptop, type LucideIcon } from 'lucide-react'
import { type ReactNode, useId, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useSaveModel } from '#renderer/core/mutations.ts'
import { useModels, useProtocols } from '#renderer/core/queries.ts'
import { navigate } from '#renderer/core/route.ts'
import { protocolOf, suggestName } from '#renderer/model-form/values.ts'
import { api } from '#renderer/transport.ts'
import { Select } from '#renderer/ui/controls.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import type { ModelView } from '#shared/models.ts'
import { StepHeading } from './step-heading.tsx'

const CARD = 'divide-y overflow-hidden rounded-xl border bg-surface shadow-xs'

export function ChooseStep({ onDemoSaved }: { onDemoSaved: (model: ModelView) => void }): ReactNode {
  const { t } = useTranslation()
  const protocols = useProtocols()
  const taken = useModels().map(({ name }) => name)
  const [protocol, setProtocol] = useState(protocolOf(protocols).id)
  const selectId = useId()
  const save = useSaveModel()
  const demo = useMutation({
    mutationFn: async () => {
      const fields = await api.demo.model({ api_protocol: protocol })
      return save.mutateAsync({ ...fields, name: suggestName(fields.name, taken) })
    },
    onSuccess: onDemoSaved,
  })
  return (
    <div className="my-auto w-full max-w-lg space-y-4 pb-10">
      <StepHeading title={t('wizard.choose.title')} text={t('wizard.choose.text')} />
      <div className={`${CARD} mt-6`}>
        <Choice source="custom" icon={Globe} onChoose={() => navigate('setup', 'custom')} />
        <Choice source="local" icon={Laptop} onChoose={() => navigate('setup', 'local')} />
      </div>
      <div className={CARD}>
        <Choice source="demo" icon={FlaskConical} onChoose={() => demo.isPending || demo.mutate()} />
        <div className="flex items-center justify-between py-2 pr-4 pl-16.5">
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
      <ErrorNotice error={demo.error} />
    </div>
  )
}

interface ChoiceProps {
  source: 'custom' | 'local' | 'demo'
  icon: LucideIcon
  onChoose: () => void
}

function Choice({ source, icon: Icon, onChoose }: ChoiceProps): ReactNode {
  const { t } = useTranslation()
  return (
    <button
      type="button"
      onClick={onChoose}
      className="flex w-full items-center gap-3.5 p-4 text-left hover:bg-hover focus-visible:rounded-xl focus-visible:-outline-offset-2"
    >
      <span className="grid size-9 shrink-0 place-items-center rounded-lg bg-accent/10 text-accent">
        <Icon size={18} />
      </span>
      <span className="flex-1">
        <span className="block text-[14px] font-medium">{t(`wizard.source.${source}.title`)}</span>
        <span className="text-muted">{t(`wizard.source.${source}.text`)}</span>
      </span>
      <ChevronRight size={16} className="text-muted" />
    </button>
  )
}
