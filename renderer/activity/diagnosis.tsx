import { type ReactNode, Suspense } from 'react'
import { useTranslation } from 'react-i18next'
import { useModels } from '#renderer/core/queries.ts'
import { hrefOf, providerRoute } from '#renderer/core/route.ts'
import { MapNameButton } from '#renderer/gateway/map-name.tsx'
import { useErrorWording } from '#renderer/ui/error-notice.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import type { CallDetail } from '#shared/activity.ts'
import type { ErrorCode } from '#shared/error-codes.ts'
import { joinSentences } from '#shared/sentences.ts'
import { type Recovery, recoveriesOf } from './recoveries.ts'

const KEY_CODES = new Set<ErrorCode>([
  'MODEL_AUTHENTICATION_FAILED',
  'MODEL_PERMISSION_DENIED',
  'MODEL_QUOTA_EXHAUSTED',
])

/** For a call that was logged with only a code. The limit that a hint may quote is then unknown. */
const errorOfCode = (code: ErrorCode): unknown => ({ code, params: { max: '…' } })

/** What went wrong in a call and what to do about it. A call that went well has none. */
export function Diagnosis({ call }: { call: CallDetail }): ReactNode {
  const { t } = useTranslation()
  const { outcome, error_code, warnings } = call
  return (
    <>
      {outcome === 'failed' && error_code && <Failure call={call} code={error_code} />}
      {outcome === 'empty' && (
        <Notice tone="warn" title={t('errors.MODEL_EMPTY_OUTPUT.message')}>
          {t('errors.MODEL_EMPTY_OUTPUT.hint')}
        </Notice>
      )}
      {outcome === 'cancelled' && <Notice tone="info">{t('activity.diagnosis.cancelled')}</Notice>}
      {warnings && <Notice tone="warn">{t(`activity.warning.${warnings}`)}</Notice>}
      {recoveriesOf(call.requests)
        .filter(({ code, response }) => code !== error_code || response === 'failover')
        .map((recovery) => (
          <RecoveryNotice key={call.requests.findIndex((each) => each === recovery.failed)} {...recovery} />
        ))}
    </>
  )
}

function Failure({ call, code }: { call: CallDetail; code: ErrorCode }): ReactNode {
  const { t } = useTranslation()
  const { asked_for, token, problem, requests } = call
  const { message, hint } = useErrorWording()(problem ?? errorOfCode(code))
  const unknownName = code === 'MODEL_CONFIG_NOT_FOUND' && asked_for
  const isPlainlyUnknown = unknownName && token && !problem?.reason
  return (
    <Notice tone="bad" title={isPlainlyUnknown ? t('activity.diagnosis.unknownName', { name: asked_for }) : message}>
      <p>
        {isPlainlyUnknown ? t('activity.diagnosis.mapIt') : hint}{' '}
        <RemedyLink code={code} modelId={requests.at(-1)?.model_id ?? call.model_id} />
      </p>
      {unknownName && token && (
        <div className="my-2 text-ink empty:hidden">
          <Suspense>
            <MapNameButton
              token={token}
              askedFor={unknownName}
              kind={problem?.params.kind === 'embedding' ? 'embedding' : 'chat'}
            />
          </Suspense>
        </div>
      )}
      <code className="text-xs">{code}</code>
    </Notice>
  )
}

function RecoveryNotice({ response, code, failed, next }: Recovery): ReactNode {
  const { t } = useTranslation()
  const { message, hint } = useErrorWording()(errorOfCode(code))
  const names = {
    model: failed.model_name,
    next: next.model_name,
    key: failed.key_position,
    nextKey: next.key_position,
  }
  const isMended = response === 'mend'
  return (
    <Notice tone={isMended ? 'info' : 'warn'} title={t(`activity.diagnosis.${response}`, { replace: names })}>
      {isMended ? t('activity.diagnosis.mendHint') : joinSentences(message, hint)}{' '}
      <RemedyLink code={code} modelId={failed.model_id} />
    </Notice>
  )
}

/** Leads to where the cause can be put right, if that still exists. */
function RemedyLink({ code, modelId }: { code: ErrorCode; modelId: string | null }): ReactNode {
  const { t } = useTranslation()
  const model = useModels().find(({ id }) => id === modelId)
  const link = (label: string, ...route: string[]): ReactNode => (
    <a href={hrefOf(...route)} className="font-medium text-accent underline underline-offset-2">
      {label}
    </a>
  )
  if (code.startsWith('GATEWAY_') && code !== 'GATEWAY_PRICE_UNKNOWN')
    return link(t('activity.diagnosis.openGateway'), 'gateway')
  if (!model) return null
  return KEY_CODES.has(code)
    ? link(t('activity.diagnosis.openKeys'), ...providerRoute(model.provider_id))
    : link(t('activity.diagnosis.openModel', { name: model.name }), 'models', 'show', model.id)
}
