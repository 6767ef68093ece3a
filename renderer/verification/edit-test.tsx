import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import type { ModelKind } from '#shared/models.ts'
import type { VerificationRun } from '#shared/verification.ts'
import { TestDebugFold } from './debug-fold.tsx'
import { ProbeList } from './probe-list.tsx'
import { probesOf } from './probes.ts'

/** The test of an unsaved edit, set apart from the saved model's results. Once it passes, the model's own results show it. */
export function EditTest({ run, kind }: { run: VerificationRun; kind: ModelKind }): ReactNode {
  const { t } = useTranslation()
  if (run.result?.attempt_status === 'succeeded') return null
  const stage = run.running ? 'running' : 'unsaved'
  return (
    <div className="space-y-2 rounded-lg border border-dashed border-edge bg-canvas p-3">
      <h3 className="font-medium">{t(`verification.edit.${stage}.title`)}</h3>
      <p className="text-xs text-muted">{t(`verification.edit.${stage}.text`)}</p>
      <ErrorNotice error={run.error} />
      <ProbeList label={t('verification.edit.label')} probes={probesOf(undefined, run, kind)} detailed />
      <TestDebugFold run={run} />
    </div>
  )
}
