import { memo, type ReactNode } from 'react'
import { cx } from '#renderer/ui/cx.ts'
import type { Turn } from '#shared/playground.ts'
import { AnswerView } from './answer-view.tsx'
import type { ChangeDraft } from './drafts.ts'
import { MessageView } from './message-view.tsx'

/** By the number of answers. */
const COLUMNS = ['', '', 'max-w-6xl @md:grid-cols-2', '@xl:grid-cols-3', '@md:grid-cols-2 @3xl:grid-cols-4']

interface TurnViewProps {
  conversationId: string
  turn: Turn
  /** The conversation's system prompt. */
  system: string
  last: boolean
  /** Whether the conversation has an answer under way. */
  busy: boolean
  /** Shown in place of the message while that is being edited. */
  editor: ReactNode
  onEdit: ChangeDraft
}

export const TurnView = memo(function TurnView(props: TurnViewProps): ReactNode {
  const { conversationId, turn, system, last, busy, editor, onEdit } = props
  const compared = turn.answers.length > 1
  return (
    <div className={cx('@container mx-auto space-y-3 px-5 py-3', !compared && 'max-w-3xl')}>
      {editor || (
        <MessageView conversationId={conversationId} turn={turn} system={system} busy={busy} onEdit={onEdit} />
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
