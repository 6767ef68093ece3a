import { useMutation } from '@tanstack/react-query'
import { ChevronLeft, ChevronRight, CircleStop, RotateCw } from 'lucide-react'
import { memo, type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useModels, useProtocolLabel } from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { useFormat } from '#renderer/i18n/use-format.ts'
import { ReplyCost } from '#renderer/reply/reply-cost.tsx'
import { ReplyStatus } from '#renderer/reply/reply-status.tsx'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { cx } from '#renderer/ui/cx.ts'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Badge } from '#renderer/ui/status.tsx'
import { replyText, versionsOf } from '#shared/answers.ts'
import { isDemo } from '#shared/demo.ts'
import { type Answer, isUnderWay } from '#shared/playground.ts'
import { AnswerBody } from './answer-body.tsx'
import { CopyButton } from '#renderer/ui/copy-button.tsx'
import { AutoScroll } from './auto-scroll.tsx'
import { TuningFigures } from './tuning.tsx'

function Figures({ answer }: { answer: Answer }): ReactNode {
  const { t } = useTranslation()
  const { latency } = useFormat()
  const { first_token_ms: wait, tokens_per_second: speed } = answer
  const { input_tokens: input, output_tokens: output } = answer.usage ?? {}
  return (
    <>
      {wait !== null && <span>{t('playground.firstToken', { time: latency(wait) })}</span>}
      {speed !== null && <span>{t('playground.speed', { speed: Number(speed.toFixed(speed < 10 ? 1 : 0)) })}</span>}
      {input != null && output != null && <span>{t('reply.usage', { input, output })}</span>}
      <ReplyCost cost={answer.cost} />
      <TuningFigures tuning={answer.tuning} />
    </>
  )
}

function VersionPager({
  index,
  count,
  onChoose,
}: {
  index: number
  count: number
  onChoose: (index: number) => void
}): ReactNode {
  const { t } = useTranslation()
  return (
    <div className="-my-2 -ml-2.5 flex items-center">
      <Button
        variant="ghost"
        icon={ChevronLeft}
        aria-label={t('playground.version.previous')}
        disabledReason={index === 0 && t('playground.version.first')}
        onClick={() => onChoose(index - 1)}
      />
      <span aria-live="polite">{t('playground.version.place', { n: index + 1, total: count })}</span>
      <Button
        variant="ghost"
        icon={ChevronRight}
        aria-label={t('playground.version.next')}
        disabledReason={index === count - 1 && t('playground.version.last')}
        onClick={() => onChoose(index + 1)}
      />
    </div>
  )
}

interface AnswerViewProps {
  conversationId: string
  answer: Answer
  /** One of several, each of which scrolls by itself so that all stay in view. */
  compared: boolean
  inLastTurn: boolean
}

export const AnswerView = memo(function AnswerView(props: AnswerViewProps): ReactNode {
  const { conversationId, answer: chosen, compared, inLastTurn } = props
  // Later answers were given the chosen version, so in an earlier turn the others can only be looked at.
  const [lookedAt, setLookedAt] = useState<number>()
  const versions = versionsOf(chosen)
  const index = (inLastTurn ? undefined : lookedAt) ?? chosen.version ?? 0
  const answer = versions[index] ?? chosen
  const { t } = useTranslation()
  const { model_name: name } = answer
  const target = { workspace: useWorkspace(), id: conversationId, answer_id: answer.id }
  const act = useMutation({ mutationFn: (action: 'stop' | 'retry') => api.playground[action](target) })
  const choose = useMutation({ mutationFn: (version: number) => api.playground.chooseVersion({ ...target, version }) })
  const protocol = useProtocolLabel()(answer.api_protocol)
  const demo = useModels().some((model) => model.name === name && isDemo(model.base_url))
  const active = isUnderWay(answer)
  const text = active ? '' : replyText(answer)
  const body = <AnswerBody key={index} answer={answer} target={target} />

  return (
    <article aria-label={name} className={cx('flex min-w-0 flex-col', compared && 'rounded-xl border')}>
      <div className={cx('flex shrink-0 items-center gap-2', compared ? 'h-12 border-b pr-0.5 pl-3' : 'h-9')}>
        <div className={cx('min-w-0 flex-1', !compared && 'flex items-center gap-2')}>
          <h2 title={name} className="truncate font-semibold">
            {name}
          </h2>
          <p className="flex-1 truncate text-xs text-muted">
            {demo && <Badge>{t('common.demo')}</Badge>} {protocol}
          </p>
        </div>
        <div className="flex">
          {text && <CopyButton label={t('playground.copy.reply')} text={text} />}
          {(active ? compared : inLastTurn) && (
            <Button
              variant="ghost"
              icon={active ? CircleStop : RotateCw}
              aria-label={t(active ? 'playground.stopOne' : 'playground.retry', { name })}
              onClick={() => act.mutate(active ? 'stop' : 'retry')}
            />
          )}
        </div>
      </div>
      {compared ? (
        <AutoScroll label={t('playground.replyOf', { name })} className="max-h-[42vh]">
          <div className="px-3 py-1.5">{body}</div>
        </AutoScroll>
      ) : (
        body
      )}
      <ErrorNotice error={act.error ?? choose.error} />
      <div
        className={cx(
          'flex flex-wrap gap-x-3 gap-y-0.5 py-2 text-xs text-muted tabular-nums',
          compared && 'border-t px-3',
        )}
      >
        {versions.length > 1 && !active && (
          <VersionPager index={index} count={versions.length} onChoose={inLastTurn ? choose.mutate : setLookedAt} />
        )}
        <span role="status" className="min-w-0">
          <ReplyStatus status={answer.status} stopReason={answer.stop_reason} />
        </span>
        {answer.before_edit && <span>{t('playground.version.beforeEdit')}</span>}
        <Figures answer={answer} />
      </div>
    </article>
  )
})
