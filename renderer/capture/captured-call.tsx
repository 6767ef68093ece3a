import { MessagesSquare, Terminal } from 'lucide-react'
import { type ReactNode, Suspense, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '#renderer/ui/button.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import type { CaptureView } from '#shared/capture.ts'
import { Conversation } from './conversation.tsx'
import { CurlDialog } from './curl-dialog.tsx'
import { PromptChangeNotice } from './prompt-change.tsx'
import { useCaptured } from './queries.ts'
import { useRawBodies } from './raw-bodies.tsx'
import { ReplayDialog } from './replay-dialog.tsx'

function Pane({ title, tools, children }: { title: string; tools?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="min-w-0 rounded-lg border bg-surface">
      <div className="flex h-9 items-center border-b pr-1 pl-3">
        <p className="mr-auto shrink-0 font-medium">{title}</p>
        {tools}
      </div>
      <div role="region" aria-label={title} tabIndex={0} className="max-h-96 overflow-y-auto p-3">
        {children}
      </div>
    </div>
  )
}

function Capture({ callId, view }: { callId: string; view: CaptureView }): ReactNode {
  const { t } = useTranslation()
  const [dialog, setDialog] = useState<'curl' | 'replay'>()
  const raw = useRawBodies(view)
  const close = (): void => setDialog(undefined)
  const isCut = [view.client, ...view.requests].some(({ request, reply }) => request.body.is_cut || reply?.body.is_cut)
  return (
    <section aria-label={t('capture.captured')} className="@container space-y-3 whitespace-normal">
      <div className="flex flex-wrap items-center gap-2">
        <p className="mr-auto font-medium">{t('capture.captured')}</p>
        <Button icon={Terminal} onClick={() => setDialog('curl')}>
          {t('capture.curl.title')}
        </Button>
        <Button
          icon={MessagesSquare}
          disabledReason={!view.replay_losses && t('capture.unreadable')}
          onClick={() => setDialog('replay')}
        >
          {t('capture.replay.title')}
        </Button>
      </div>
      <PromptChangeNotice change={view.prompt_change} />
      {(isCut || view.omitted_requests > 0) && <Notice tone="warn">{t('capture.partial')}</Notice>}
      {view.is_interrupted && <Notice tone="info">{t('capture.interrupted')}</Notice>}
      <div className="grid gap-3 @lg:grid-cols-2">
        <Pane title={t('capture.conversation')}>
          <Conversation {...view} />
        </Pane>
        <Pane title={t('capture.raw.title')} tools={raw.picker}>
          {raw.body}
        </Pane>
      </div>
      <Suspense>
        {dialog === 'curl' && <CurlDialog captured={view} onClose={close} />}
        {dialog === 'replay' && view.replay_losses && (
          <ReplayDialog callId={callId} losses={view.replay_losses} onClose={close} />
        )}
      </Suspense>
    </section>
  )
}

/** For the detail of a gateway call. */
export function CapturedCall({ callId }: { callId: string }): ReactNode {
  const { t } = useTranslation()
  const { data, error } = useCaptured(callId)
  if (data === null) return <p className="text-xs text-muted">{t('capture.none')}</p>
  return data ? <Capture key={callId} callId={callId} view={data} /> : <ErrorNotice error={error} />
}
