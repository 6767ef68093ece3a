import { useMutation } from '@tanstack/react-query'
import { ArrowUp, CircleStop } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { flushSync } from 'react-dom'
import { useTranslation } from 'react-i18next'
import { useReply } from '#renderer/core/queries.ts'
import { unsent } from '#renderer/core/unsent.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Input } from '#renderer/ui/controls.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Form } from '#renderer/ui/form.tsx'
import { DebugEntry, DebugFold } from '#renderer/verification/debug-fold.tsx'
import type { ModelView } from '#shared/models.ts'
import { Exchange } from './exchange.tsx'

interface QuickReplyProps {
  model: ModelView
  /** Sends a greeting unasked, where the model has not replied yet. */
  greet?: boolean
}

export function QuickReply({ model, greet = false }: QuickReplyProps): ReactNode {
  const { t } = useTranslation()
  const target = { workspace: useWorkspace(), id: model.id }
  const { data: latest, error } = useReply(model.id)
  const [prompt, setPrompt] = useState('')
  const start = useMutation({ mutationFn: (text: string) => api.replies.start({ ...target, prompt: text }) })
  const stop = useMutation({ mutationFn: () => api.replies.stop(target) })
  const running = latest?.status === 'running'

  const { mutate: send } = start
  const greeting = greet && latest === null && start.isIdle && t('reply.greeting')
  useEffect(() => {
    if (greeting) send(greeting)
  }, [greeting, send])

  return (
    <div className="flex min-h-0 flex-col gap-3">
      <Exchange model={model} latest={latest} />
      <ErrorNotice error={start.error ?? stop.error ?? error ?? (latest?.status === 'failed' && latest.error)} />
      {latest?.status === 'failed' && latest.debug && (
        <DebugFold>
          <DebugEntry record={latest.debug} />
        </DebugFold>
      )}
      <Form
        className="flex gap-2"
        onSubmit={() => {
          if (!running) send(prompt, { onSuccess: () => flushSync(() => setPrompt((typed) => unsent(typed, prompt))) })
        }}
      >
        <Input
          aria-label={t('reply.message')}
          placeholder={t('reply.placeholder')}
          value={prompt}
          onChange={(event) => setPrompt(event.target.value)}
        />
        {running ? (
          <Button key="stop" icon={CircleStop} onClick={() => stop.mutate()}>
            {t('reply.stop')}
          </Button>
        ) : (
          <Button type="submit" icon={ArrowUp} disabledReason={!prompt.trim() && t('reply.needsMessage')}>
            {t('reply.send')}
          </Button>
        )}
      </Form>
    </div>
  )
}
