import { ArrowRight, ScanSearch } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useProtocolLabel } from '#renderer/core/queries.ts'
import { navigate, openPlayground } from '#renderer/core/route.ts'
import { DemoButton } from '#renderer/inspection/demo-button.tsx'
import { QuickReply } from '#renderer/reply/quick-reply.tsx'
import { Button } from '#renderer/ui/button.tsx'
import { ProbeStatus } from '#renderer/verification/probe-list.tsx'
import { probesOf } from '#renderer/verification/probes.ts'
import { isDemo } from '#shared/demo.ts'
import type { ModelView } from '#shared/models.ts'
import { joinSentences } from '#shared/sentences.ts'
import { StepHeading } from './step-heading.tsx'

interface ReplyStepProps {
  model: ModelView
  /** How many more of its provider's models are in service. */
  others: number
  /** Ends the wizard, and then goes on. */
  leave: (then: () => void) => void
}

export function ReplyStep({ model, others, leave }: ReplyStepProps): ReactNode {
  const { t } = useTranslation()
  const protocol = useProtocolLabel()(model.api_protocol)
  const canChat = model.kind === 'chat'
  const text = t(model.is_default ? 'wizard.reply.isDefault' : 'wizard.reply.text', { protocol })
  return (
    <div className="my-auto w-full max-w-xl space-y-4">
      <StepHeading
        title={t('wizard.reply.title', { name: model.name })}
        text={joinSentences(text, others > 0 && t('wizard.reply.others', { count: others }))}
      />
      <div className="rounded-xl border bg-surface shadow-xs">
        <ul aria-label={t('verification.title')} className="grid auto-cols-fr grid-flow-col divide-x border-b">
          {probesOf(model).map(({ id, state }) => (
            <li key={id} className="flex justify-between px-4 py-2.5">
              <span className="font-medium">{t(`verification.probe.${id}.name`)}</span>
              <ProbeStatus state={state} />
            </li>
          ))}
        </ul>
        <div className="p-4">
          {canChat ? <QuickReply model={model} greet /> : <p className="text-muted">{t('wizard.reply.embedding')}</p>}
        </div>
      </div>
      {canChat && (
        <div className="flex items-center gap-4 rounded-xl border bg-surface px-4 py-3 shadow-xs">
          <p className="flex-1 text-xs text-muted">{t('inspection.pitch')}</p>
          {isDemo(model.base_url) ? (
            <DemoButton leave={leave} />
          ) : (
            <Button icon={ScanSearch} onClick={() => leave(() => navigate('models', 'inspect', model.id))}>
              {t('inspection.inspect')}
            </Button>
          )}
        </div>
      )}
      <div className="flex items-center gap-2">
        <p className="mr-2 flex-1 text-xs text-muted">{isDemo(model.base_url) && t('common.demoNote')}</p>
        <Button variant={canChat ? 'secondary' : 'primary'} onClick={() => leave(() => navigate('models'))}>
          {t('wizard.done')}
        </Button>
        {canChat && (
          <Button variant="primary" onClick={() => leave(() => openPlayground(model.name))}>
            {t('models.openPlayground')}
            <ArrowRight size={14} />
          </Button>
        )}
      </div>
    </div>
  )
}
