import { KeyRound } from 'lucide-react'
import { type ReactNode, Suspense } from 'react'
import { useTranslation } from 'react-i18next'
import { useCorrectModel } from '#renderer/core/mutations.ts'
import { useProtocolLabel } from '#renderer/core/queries.ts'
import { navigate, providerRoute } from '#renderer/core/route.ts'
import { ModelCondition } from '#renderer/health/condition.tsx'
import { RetestSchedule } from '#renderer/health/retest-schedule.tsx'
import { CardSummary } from '#renderer/inspection/card-links.tsx'
import { usePendingTasks } from '#renderer/jobs/use-jobs.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { type Command, Menu } from '#renderer/ui/menu.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { Fact } from '#renderer/ui/page.tsx'
import { TestDebugFold } from '#renderer/verification/debug-fold.tsx'
import { EditTest } from '#renderer/verification/edit-test.tsx'
import { ProbeList } from '#renderer/verification/probe-list.tsx'
import { optionalProbesOf, probesOf } from '#renderer/verification/probes.ts'
import { Remedies } from '#renderer/verification/remedies.tsx'
import { TestHistory } from '#renderer/verification/test-history.tsx'
import { isDemo } from '#shared/demo.ts'
import type { ModelView } from '#shared/models.ts'
import { FactList } from './fact-list.tsx'
import { KeptMends } from './kept-mends.tsx'
import { ModelBadges, PendingState, ServiceState, TrustState } from './model-status.tsx'
import { ProviderSummary } from './provider-summary.tsx'
import { type ModelProps, useCommands } from './use-commands.ts'

export function ModelDetail({
  error,
  onClose,
  ...props
}: ModelProps & { error: unknown; onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const { model, run } = props
  const fix = useCorrectModel(model)
  const { test, edit, toggle, testOptional, ...others } = useCommands(props)
  const task = usePendingTasks()?.get(model.id)
  const ownRun = run?.replacing ? undefined : run
  const keyless = model.key_status === 'missing'
  const readyToEnable = model.trust_status === 'verified' && !model.enabled
  return (
    <Dialog title={model.name} shape="sheet" onClose={onClose}>
      <div className="flex items-center gap-2 border-b py-3 pr-2 pl-5">
        <CommandButton command={test} primary={model.trust_status !== 'verified' && !keyless} />
        {keyless && (
          <Button
            variant="primary"
            icon={KeyRound}
            onClick={() => navigate(...providerRoute(model.provider_id, 'edit'))}
          >
            {t('verification.remedy.enterKey')}
          </Button>
        )}
        <CommandButton command={edit} />
        <CommandButton command={toggle} primary={readyToEnable} />
        <span className="flex-1" />
        <Menu label={t('models.actionsFor', { name: model.name })} commands={Object.values(others)} />
      </div>
      <section
        aria-label={t('models.details')}
        tabIndex={0}
        className="space-y-5 overflow-y-auto p-5 -outline-offset-2"
      >
        <div className="flex items-center gap-3">
          <TrustState model={model} />
          <ServiceState model={model} />
          {task && !run?.running && <PendingState pending={task} />}
          <ModelBadges model={model} />
        </div>
        {model.in_service && <ModelCondition model={model} />}
        <ErrorNotice error={fix.error ?? error ?? ownRun?.error} />
        {run?.replacing && <EditTest run={run} kind={model.kind} />}
        <Remedies
          model={model}
          disabledReason={fix.isPending && t('form.saving')}
          onApply={fix.mutate}
          onEnterKey={() => navigate(...providerRoute(model.provider_id, 'key'))}
        />
        {!model.supported && <Notice tone="warn">{t('models.unsupportedNote')}</Notice>}
        {model.trust_status === 'legacy_trusted' && <Notice tone="warn">{t('models.importedNote')}</Notice>}
        {isDemo(model.base_url) && <Notice tone="info">{t('common.demoNote')}</Notice>}
        <div className="space-y-2">
          <h3 className="font-medium">{t('verification.title')}</h3>
          <ProbeList probes={probesOf(model, run)} detailed />
          <TestDebugFold run={ownRun} />
        </div>
        <CardSummary model={model} />
        {testOptional && (
          <div className="space-y-2">
            <div className="flex items-center justify-between gap-3">
              <h3 className="font-medium">{t('verification.optional.title')}</h3>
              <CommandButton command={testOptional} />
            </div>
            <p className="text-xs text-muted">{t('verification.optional.intro')}</p>
            <ProbeList label={t('verification.optional.title')} probes={optionalProbesOf(model, run)} detailed />
          </div>
        )}
        <FactList model={model} />
        <KeptMends
          id={model.id}
          disabledReason={fix.isPending ? t('form.saving') : run?.running && t('models.mends.testing')}
          onApply={fix.mutate}
        />
        <RetestSchedule id={model.id} />
        <div>
          <h3 className="mb-1 font-medium">{t('models.configuration')}</h3>
          <Configuration model={model} />
        </div>
        <TestHistory model={model} />
      </section>
    </Dialog>
  )
}

function CommandButton({ command, primary = false }: { command: Command; primary?: boolean }): ReactNode {
  const { label, icon, run, disabledReason } = command
  return (
    <Button variant={primary ? 'primary' : 'secondary'} icon={icon} disabledReason={disabledReason} onClick={run}>
      {label}
    </Button>
  )
}

function Configuration({ model }: { model: ModelView }): ReactNode {
  const { t } = useTranslation()
  const labelOf = useProtocolLabel()
  return (
    <dl>
      <Suspense>
        <ProviderSummary provider_id={model.provider_id} />
      </Suspense>
      <Fact label={t('form.kind')}>{t(`form.kinds.${model.kind}`)}</Fact>
      <Fact label={t('form.protocol')}>{labelOf(model.api_protocol)}</Fact>
      <Fact label={t('form.baseUrl')}>{model.base_url}</Fact>
      <Fact label={t('form.model')}>{model.model}</Fact>
      {model.header_names.length > 0 && <Fact label={t('models.headers')}>{model.header_names.join(', ')}</Fact>}
      {model.temperature !== null && <Fact label={t('form.temperature')}>{model.temperature}</Fact>}
      {model.max_output_tokens !== null && <Fact label={t('form.maxTokens')}>{model.max_output_tokens}</Fact>}
      {Object.entries(model.protocol_options).map(([key, value]) => (
        <Fact key={key} label={t(`options.${key}.label`, { defaultValue: key })}>
          <code className="text-xs">{JSON.stringify(value)}</code>
        </Fact>
      ))}
    </dl>
  )
}
