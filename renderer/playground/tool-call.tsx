import { Wrench } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '#renderer/ui/button.tsx'
import { Textarea } from '#renderer/ui/controls.tsx'
import { cx } from '#renderer/ui/cx.ts'
import { Field } from '#renderer/ui/field.tsx'
import type { ToolCallBlock, ToolResultBlock } from '#shared/neutral.ts'
import type { Decision, PendingCall } from '#shared/playground.ts'
import { LongText } from './long-text.tsx'

interface ToolCallProps {
  call: ToolCallBlock
  result?: ToolResultBlock
  /** Its approval, while it waits for one. */
  children?: ReactNode
}

export function ToolCall({ call, result, children }: ToolCallProps): ReactNode {
  const { t } = useTranslation()
  return (
    <div
      role="group"
      aria-label={t('playground.tool.call', { name: call.name })}
      className={cx(
        'my-2 divide-y rounded-lg border bg-canvas text-sm *:px-3 *:py-2',
        Boolean(children) && 'border-accent',
      )}
    >
      <div className="font-mono text-xs/5">
        <p className="flex items-center gap-1.5 font-semibold wrap-anywhere">
          <Wrench size={13} className="text-muted" />
          {call.name}
        </p>
        {Object.keys(call.input).length > 0 && <LongText text={JSON.stringify(call.input, null, 2)} />}
      </div>
      {result && (
        <div className="text-xs/5">
          <p className={cx('font-medium', result.is_error ? 'text-bad' : 'text-muted')}>
            {t(result.is_error ? 'playground.tool.noResult' : 'playground.tool.result')}
          </p>
          <div className="font-mono">
            <LongText text={result.content.map((block) => (block.type === 'text' ? block.text : '')).join('')} />
          </div>
        </div>
      )}
      {children}
    </div>
  )
}

interface ApprovalProps {
  call: PendingCall
  onType: (result: string) => void
  onDecide: (decision: Omit<Decision, 'call_id'>) => void
}

export function Approval({ call, onType, onDecide }: ApprovalProps): ReactNode {
  const { needs_result: needsResult, decision, typed = '' } = call
  const { t } = useTranslation()
  const [result, setResult] = useState(typed)
  function type(text: string): void {
    setResult(text)
    onType(text)
  }
  if (decision) {
    return <p className="text-muted">{t(decision.approved ? 'playground.tool.approved' : 'playground.tool.denied')}</p>
  }
  return (
    <div className="space-y-2">
      {needsResult && (
        <Field label={t('playground.tool.yourResult')}>
          {(control) => <Textarea {...control} value={result} onChange={(event) => type(event.target.value)} />}
        </Field>
      )}
      <div className="flex flex-wrap gap-2">
        <Button
          variant="primary"
          disabledReason={needsResult && !result.trim() && t('playground.tool.needsResult')}
          onClick={() => onDecide({ approved: true, ...(needsResult && { result }) })}
        >
          {t(needsResult ? 'playground.tool.answer' : 'playground.tool.approve')}
        </Button>
        <Button onClick={() => onDecide({ approved: false })}>{t('playground.tool.deny')}</Button>
      </div>
    </div>
  )
}
