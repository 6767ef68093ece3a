import { useMutation, useSuspenseQuery } from '@tanstack/react-query'
import { Boxes, MessagesSquare, SlidersHorizontal } from 'lucide-react'
import { type ReactNode, useEffect, useEffectEvent, useRef } from 'react'
import { flushSync } from 'react-dom'
import { useTranslation } from 'react-i18next'
import { navigate, redirect } from '#renderer/core/route.ts'
import { unsent } from '#renderer/core/unsent.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { useChoices } from '#renderer/routes/use-choices.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Chip } from '#renderer/ui/chip.tsx'
import { cx } from '#renderer/ui/cx.ts'
import { EmptyState } from '#renderer/ui/page.tsx'
import { Badge } from '#renderer/ui/status.tsx'
import { type Conversation, isUnderWay, type Setup } from '#shared/playground.ts'
import { namedNow, renamedSetup } from '#shared/renames.ts'
import { AutoScroll, type AutoScrollHandle } from './auto-scroll.tsx'
import { Composer } from './composer.tsx'
import { CopyAsCode } from './copy-as-code.tsx'
import { type ChangeDraft, useDraft } from './drafts.ts'
import { isSetupFault } from './fault.ts'
import { MessageEditor } from './message-editor.tsx'
import { ModelPicker } from './model-picker.tsx'
import { SetupPanel } from './setup-panel.tsx'
import { TurnView } from './turn-view.tsx'
import { useSetupOpen } from './use-setup-open.ts'

const PLAIN: Setup = { models: [], system: '', json: false, schema: '', built_in_tools: [], own_tools: '' }

const STARTERS = [
  { id: 'markdown', setup: {} },
  { id: 'tools', setup: { json: false, built_in_tools: ['clock', 'calculator'] } },
  { id: 'json', setup: { json: true, built_in_tools: [] } },
] as const satisfies { id: string; setup: Partial<Setup> }[]

interface ChatProps {
  /** Without one, the first message begins a conversation. */
  id?: string
  /** Unset for a moment while it loads, during which the user may already be typing. */
  conversation?: Conversation
  /** The one that a link asked for. */
  model?: string
}

export function Chat({ id: savedId, conversation, model }: ChatProps): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const choices = useChoices()
  const [draft, changeDraft, moveDraft] = useDraft(savedId)
  const [setupOpen, setSetupOpen] = useSetupOpen()
  const transcript = useRef<AutoScrollHandle>(null)
  const { data: renames } = useSuspenseQuery({
    queryKey: ['conversations', workspace, 'renames'],
    queryFn: () => api.playground.modelRenames({ workspace }),
  })
  const plain = namedNow({ ...PLAIN, models: choices.slice(0, 1).map(({ name }) => name) }, renames)
  const setup = renamedSetup(draft.setup ?? conversation?.setup ?? plain, renames)

  const stop = useMutation({ mutationFn: (id: string) => api.playground.stop({ workspace, id }) })
  const send = useMutation({
    mutationFn: ({ text = '', images = [], files }: typeof draft) =>
      api.playground.send({ workspace, id: conversation?.id, setup, text, images, files }),
    onError: (error) => setSetupOpen((open) => open || isSetupFault(error)),
    // What was typed or attached while the message was on its way stays in its conversation's draft.
    onSuccess({ id }, sent) {
      flushSync(() =>
        changeDraft((now) => ({
          text: unsent(now.text ?? '', sent.text ?? '') || undefined,
          images: now.images?.filter((image) => !sent.images?.includes(image)),
          files: now.files?.filter((file) => !sent.files?.includes(file)),
          setup: now.setup === sent.setup ? undefined : now.setup,
        })),
      )
      if (!conversation) moveDraft(id)
    },
  })

  const edit: ChangeDraft = (change) => {
    if (send.isError) send.reset()
    changeDraft(change)
  }
  const editSetup = (change: Partial<Setup>): void => edit({ setup: { ...setup, ...change } })

  const choose = useEffectEvent((name: string) => editSetup({ models: [name] }))
  useEffect(() => {
    if (!model) return
    choose(model)
    redirect('playground')
  }, [model])

  if (!savedId && choices.length === 0) {
    return (
      <EmptyState icon={Boxes} title={t('playground.noModel.title')} text={t('playground.noModel.text')}>
        <Button variant="primary" onClick={() => navigate('models')}>
          {t('playground.noModel.action')}
        </Button>
      </EmptyState>
    )
  }

  const gone = setup.models.find((name) => !choices.some((choice) => choice.name === name))
  const replying = conversation?.turns.at(-1)?.answers.some(isUnderWay)
  const hasTools = setup.built_in_tools.length > 0 || setup.own_tools.trim() !== ''
  const opening = Boolean(savedId) && !conversation
  const title = conversation?.title || t('playground.new')
  return (
    <div className={cx('flex min-w-0 flex-1 flex-col', opening && 'invisible')}>
      <div className="flex h-13 shrink-0 items-center gap-2 border-b pr-3 pl-5">
        <h2 className="flex-1 truncate text-[14px] font-semibold">{title}</h2>
        {setup.system.trim() && <Badge accent>{t('playground.setup.system.label')}</Badge>}
        {setup.json && <Badge accent>JSON</Badge>}
        {hasTools && <Badge accent>{t('playground.setup.tools')}</Badge>}
        <CopyAsCode id={savedId} setup={setup} text={draft.text} images={draft.images} files={draft.files} />
        <Button
          icon={SlidersHorizontal}
          aria-expanded={setupOpen}
          onClick={() => setSetupOpen(!setupOpen)}
          className="aria-expanded:bg-hover"
        >
          {t('playground.setup.title')}
        </Button>
      </div>
      <div className="flex min-h-0 flex-1">
        <div className="flex min-w-0 flex-1 flex-col">
          <ModelPicker choices={choices} setup={setup} onChange={editSetup} />
          {conversation ? (
            <AutoScroll ref={transcript} label={t('playground.transcript')} className="basis-0">
              {conversation.turns.map((turn, index, { length }) => (
                <TurnView
                  key={turn.id}
                  conversationId={conversation.id}
                  turn={turn}
                  system={conversation.setup.system}
                  last={index === length - 1}
                  busy={Boolean(replying)}
                  onEdit={changeDraft}
                  editor={
                    draft.edit?.turn_id === turn.id && (
                      <MessageEditor
                        conversation={conversation}
                        turn={turn}
                        setup={setup}
                        edit={draft.edit}
                        onChange={changeDraft}
                      />
                    )
                  }
                />
              ))}
            </AutoScroll>
          ) : (
            <div className="flex min-h-0 flex-1 overflow-y-auto">
              <EmptyState icon={MessagesSquare} title={t('playground.empty.title')} text={t('playground.empty.text')}>
                {STARTERS.map((starter) => (
                  <Chip
                    key={starter.id}
                    onClick={() =>
                      edit({ text: t(`playground.starter.${starter.id}.text`), setup: { ...setup, ...starter.setup } })
                    }
                  >
                    {t(`playground.starter.${starter.id}.label`)}
                  </Chip>
                ))}
              </EmptyState>
            </div>
          )}
          <Composer
            draft={draft}
            error={isSetupFault(send.error) && setupOpen ? null : (send.error ?? stop.error)}
            blocked={
              send.isPending || opening
                ? t(opening ? 'common.working' : 'playground.sending')
                : gone !== undefined && t('playground.picker.gone', { name: gone })
            }
            onChange={edit}
            onSend={() =>
              send.mutate(draft, {
                onSuccess: ({ id }) => (conversation ? transcript.current?.toEnd() : navigate('playground', id)),
              })
            }
            onStop={conversation && replying ? () => stop.mutate(conversation.id) : undefined}
          />
        </div>
        {setupOpen && <SetupPanel setup={setup} refusal={send.error} onChange={editSetup} />}
      </div>
    </div>
  )
}
