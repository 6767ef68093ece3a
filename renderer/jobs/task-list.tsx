import { useVirtualizer } from '@tanstack/react-virtual'
import { CircleCheck, CircleStop, CircleX, Clock } from 'lucide-react'
import { type ReactNode, useRef } from 'react'
import { useTranslation } from 'react-i18next'
import { useErrorWording } from '#renderer/ui/error-notice.tsx'
import { BUSY, Status, type StatusLook } from '#renderer/ui/status.tsx'
import type { TaskView } from '#shared/jobs.ts'

const TASK_HEIGHT = 28

const LOOKS: Record<TaskView['status'], StatusLook> = {
  queued: { tone: 'idle', icon: Clock },
  running: BUSY,
  passed: { tone: 'good', icon: CircleCheck },
  failed: { tone: 'bad', icon: CircleX },
  stopped: { tone: 'idle', icon: CircleStop },
}

export function TaskState({ status }: Pick<TaskView, 'status'>): ReactNode {
  const { t } = useTranslation()
  return <Status {...LOOKS[status]}>{t(`jobs.task.${status}`)}</Status>
}

/** Draws only the tasks in view. */
export function TaskList({ tasks }: { tasks: TaskView[] }): ReactNode {
  const { t } = useTranslation()
  const word = useErrorWording()
  const scroller = useRef<HTMLDivElement>(null)
  // oxlint-disable-next-line react/incompatible-library -- its results are read here and never memoised
  const virtualizer = useVirtualizer({
    count: tasks.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => TASK_HEIGHT,
    overscan: 8,
  })
  return (
    <div
      ref={scroller}
      role="group"
      aria-label={t('jobs.tasks')}
      tabIndex={0}
      className="max-h-56 overflow-y-auto rounded-lg border py-1"
    >
      <ul className="relative" style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start }) => {
          const task = tasks[index]
          return (
            task && (
              <li
                key={task.model_id}
                aria-posinset={index + 1}
                aria-setsize={tasks.length}
                style={{ top: start, height: TASK_HEIGHT }}
                className="absolute inset-x-0 flex items-center gap-3 px-3"
              >
                <span title={task.name} className="truncate font-medium">
                  {task.name}
                </span>
                <span className="min-w-0 flex-1 truncate text-right text-xs text-muted">
                  {task.error && word(task.error).message}
                </span>
                <span className="w-20 shrink-0 text-xs">
                  <TaskState status={task.status} />
                </span>
              </li>
            )
          )
        })}
      </ul>
    </div>
  )
}
