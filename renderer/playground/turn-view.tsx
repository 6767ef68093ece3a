import { memo, type ReactNode } from 'react'
import { cx } from '#renderer/ui/cx.ts'
import type { Turn } from '#shared/playground.ts'
import { AnswerView } from './answer-view.tsx'
import { SentAttachments } from './attachments.tsx'
import { LongText } from './long-text.tsx'

/** By the number of answers. */
const COLUMNS = ['', '', 'max-w-6xl @md:grid-cols-2', '@xl:grid-cols-3', '@md:grid-cols-2 @3xl:grid-cols-4']

interface TurnViewProps {
  conversationId: string
  turn: Turn
  last: boolean
}

export const TurnView = memo(function TurnView({ conversationId, turn, last }: TurnViewProps): ReactNode {
  const compared = turn.answers.length > 1
  return (
    <div className={cx('@container mx-auto space-y-3 px-5 py-3', !compared && 'max-w-3xl')}>
      <SentAttachments turn={turn} />
      {turn.text && (
        <div className="ml-auto w-fit max-w-[min(85%,40rem)] rounded-2xl bg-hover px-3.5 py-2 text-[14px]/6">
          <LongText text={turn.text} />
        </div>
      )}
      <div className={cx('mx-auto grid grid-cols-1 gap-3', COLUMNS[turn.answers.length])}>
        {turn.answers.map((answer) => (
          <AnswerView
            key={answer.id}
            conversationId={conversationId}
            answer={answer}
            compared={compared}
            inLastTurn={last}
          />
        ))}
      </div>
    </div>
  )
})
