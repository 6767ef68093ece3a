import { Ban, CircleDot, CirclePause, Clock, KeyRound, Shield, ShieldAlert, ShieldCheck } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { ConditionState } from '#renderer/health/condition.tsx'
import { useModelHealth } from '#renderer/health/queries.ts'
import type { PendingTask } from '#renderer/jobs/use-jobs.ts'
import { Badge, BUSY, Status, type StatusLook } from '#renderer/ui/status.tsx'
import { isDemo } from '#shared/demo.ts'
import type { ModelView, TrustStatus } from '#shared/models.ts'
import type { VerificationRun } from '#shared/verification.ts'

const TRUST: Record<TrustStatus, StatusLook> = {
  verified: { tone: 'good', icon: ShieldCheck },
  unverified: { tone: 'idle', icon: Shield },
  legacy_trusted: { tone: 'warn', icon: ShieldAlert },
}

const SERVICE = {
  in_service: { tone: 'good', icon: CircleDot },
  disabled: { tone: 'idle', icon: CirclePause },
  needs_test: { tone: 'warn', icon: ShieldAlert },
  needs_key: { tone: 'warn', icon: KeyRound },
  unsupported: { tone: 'warn', icon: Ban },
} satisfies Record<string, StatusLook>

export function serviceOf(model: ModelView): keyof typeof SERVICE {
  if (!model.supported) return 'unsupported'
  if (model.key_status === 'missing') return 'needs_key'
  if (model.in_service) return 'in_service'
  return model.enabled ? 'needs_test' : 'disabled'
}

export function TrustState({ model }: { model: ModelView }): ReactNode {
  const { t } = useTranslation()
  return <Status {...TRUST[model.trust_status]}>{t(`models.trust.${model.trust_status}`)}</Status>
}

export function ServiceState({ model }: { model: ModelView }): ReactNode {
  const { t } = useTranslation()
  const service = serviceOf(model)
  const isFailing = useModelHealth(model.id)?.state === 'failing'
  if (service === 'in_service' && isFailing) return <ConditionState state="failing" />
  return <Status {...SERVICE[service]}>{t(`models.service.${service}`)}</Status>
}

/** A test that the probe columns cannot show: one that is queued, or one of an unsaved edit. */
export function pendingOf(run?: VerificationRun, task?: PendingTask): PendingTask | undefined {
  if (!run?.running) return task
  return run.replacing ? 'replacing' : undefined
}

export function PendingState({ pending }: { pending: PendingTask }): ReactNode {
  const { t } = useTranslation()
  if (pending === 'replacing') return <Status {...BUSY}>{t('models.run.replacing')}</Status>
  return (
    <Status tone="idle" icon={Clock}>
      {t('models.run.queued')}
    </Status>
  )
}

export function ModelBadges({ model }: { model: ModelView }): ReactNode {
  const { t } = useTranslation()
  return (
    <>
      {model.is_default && <Badge accent>{t('models.default')}</Badge>}
      {model.kind === 'embedding' && <Badge>{t('form.kinds.embedding')}</Badge>}
      {model.key_count > 1 && <Badge>{t('models.keyCount', { n: model.key_count })}</Badge>}
      {isDemo(model.base_url) && <Badge>{t('common.demo')}</Badge>}
    </>
  )
}
