import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Fold } from '#renderer/ui/fold.tsx'
import { Badge } from '#renderer/ui/status.tsx'
import type { QuickReply } from '#shared/contract.ts'
import { isDemo } from '#shared/demo.ts'
import type { ModelView } from '#shared/models.ts'
import { textOf } from '#shared/neutral.ts'
import { ReplyCost } from './reply-cost.tsx'
import { ReplyStatus } from './reply-status.tsx'

/** One prompt and the reply to it, as plain text. */
export function Exchange({ model, latest }: { model: ModelView; latest?: QuickReply | null }): ReactNode {
  const { t } = useTranslation()
  if (!latest) {
    return <p className="grid h-44 place-items-center rounded-lg border bg-canvas text-muted">{t('reply.empty')}</p>
  }
  const reasoning = textOf(latest.content, 'reasoning')
  const { input_tokens: input, output_tokens: output } = latest.reply?.usage ?? {}
  return (
    <div className="flex min-h-44 flex-col rounded-lg border bg-canvas">
      {/* A reversed column keeps the newest text in view until the reader scrolls away. */}
      <section
        aria-label={t('reply.title')}
        aria-busy={latest.status === 'running'}
        tabIndex={0}
        className="flex max-h-80 grow flex-col-reverse overflow-y-auto rounded-t-lg p-4 wrap-anywhere whitespace-pre-wrap"
      >
        <div className="grow space-y-1.5">
          <p className="ml-auto w-fit max-w-[85%] rounded-lg border bg-surface px-3 py-1.5">{latest.prompt}</p>
          <p className="flex items-center gap-1.5 pt-1 text-xs font-medium text-muted">
            {model.name}
            {isDemo(model.base_url) && <Badge>{t('common.demo')}</Badge>}
          </p>
          {reasoning && (
            <Fold summary={t('reply.reasoning')} className="w-fit text-muted">
              <p className="mt-1 ml-1.5 border-l-2 pl-3 text-muted">{reasoning}</p>
            </Fold>
          )}
          <p className="text-[14px]/6">{textOf(latest.content) + textOf(latest.content, 'refusal')}</p>
        </div>
      </section>
      <div role="status" className="flex flex-wrap justify-between gap-x-3 border-t px-4 py-2 text-xs">
        <ReplyStatus status={latest.status} stopReason={latest.reply?.stop_reason} />
        <span className="flex flex-wrap gap-x-3 text-muted tabular-nums">
          {input != null && output != null && <span>{t('reply.usage', { input, output })}</span>}
          <ReplyCost cost={latest.cost} />
        </span>
      </div>
    </div>
  )
}
