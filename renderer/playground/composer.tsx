import { ArrowUp, CircleStop, Link, Paperclip } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '#renderer/ui/button.tsx'
import { cx } from '#renderer/ui/cx.ts'
import { ErrorNotice, useErrorWording } from '#renderer/ui/error-notice.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { DraftAttachments } from './attachments.tsx'
import type { ChangeDraft, Draft } from './drafts.ts'
import { faultOf } from './fault.ts'
import { ImageUrlDialog } from './image-url-dialog.tsx'
import { type RefusedFile, useAttaching } from './use-attaching.ts'

/** Safari ends a composition before its Enter arrives, and marks the key with this code alone. */
const IME_KEY_CODE = 229

const REFUSALS_SHOWN = 3

function RefusedFiles({ refused }: { refused: RefusedFile[] }): ReactNode {
  const { t } = useTranslation()
  const word = useErrorWording()
  if (refused.length === 0) return null
  const shown = refused.slice(0, REFUSALS_SHOWN)
  const named = { names: shown.map(({ name }) => name).join(', '), more: refused.length - shown.length }
  return (
    <Notice tone="bad" title={t(named.more > 0 ? 'playground.file.refusedMany' : 'playground.file.refused', named)}>
      {Array.from(new Set(shown.map(({ error }) => word(error).hint)), (hint) => (
        <p key={hint}>{hint}</p>
      ))}
    </Notice>
  )
}

interface ComposerProps {
  draft: Draft
  error: unknown
  /** Why nothing can be sent just now. */
  blocked: string | false
  onChange: ChangeDraft
  onSend: () => void
  /** Given while a reply is under way. */
  onStop?: () => void
}

export function Composer({ draft, error, blocked, onChange, onSend, onStop }: ComposerProps): ReactNode {
  const { t } = useTranslation()
  const { text = '', images = [], files = [] } = draft
  const input = useRef<HTMLTextAreaElement>(null)
  const chooser = useRef<HTMLInputElement>(null)
  const [askingUrl, setAskingUrl] = useState(false)
  const { attach, isReading, refused, forgetRefused } = useAttaching(onChange)
  const isEmpty = !text.trim() && images.length + files.length === 0
  const reason = blocked || (isReading && t('playground.file.reading')) || (isEmpty && t('reply.needsMessage'))
  const faulty = ['text', 'images', 'files'].includes(faultOf(error))

  const onDrag = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes('Files')) return
    event.preventDefault()
    if (event.type === 'drop') void attach(event.dataTransfer.files)
  })
  useEffect(() => {
    const leaving = new AbortController()
    for (const type of ['dragover', 'drop'] as const) addEventListener(type, (event) => onDrag(event), leaving)
    return () => leaving.abort()
  }, [])
  // A layout effect, so that no keystroke is lost when the first message remounts this field.
  useLayoutEffect(() => {
    // A draft takes a moment to read, in which the user may have opened something else.
    if (document.activeElement?.closest('[role=menu], [aria-modal]')) return
    const field = input.current
    field?.focus()
    field?.setSelectionRange(field.value.length, field.value.length)
  }, [])

  function submit(): void {
    input.current?.focus()
    if (onStop || reason) return
    forgetRefused()
    onSend()
  }

  function onKeyDown(event: KeyboardEvent): void {
    // oxlint-disable-next-line typescript/no-deprecated -- See IME_KEY_CODE.
    if (event.nativeEvent.isComposing || event.keyCode === IME_KEY_CODE) return
    if (event.key === 'Escape') onStop?.()
    if (event.key !== 'Enter' || event.shiftKey) return
    event.preventDefault()
    submit()
  }

  return (
    <div className="visible mx-auto w-full max-w-3xl space-y-2 px-4 pb-4">
      <ErrorNotice error={error} />
      <RefusedFiles refused={refused} />
      <div
        className={cx(
          'rounded-xl border shadow-xs',
          faulty ? 'border-bad' : 'border-edge has-[textarea:focus]:border-accent',
        )}
      >
        <DraftAttachments draft={draft} onChange={onChange} />
        <textarea
          ref={input}
          aria-label={t('reply.message')}
          aria-invalid={faulty}
          placeholder={t('reply.placeholder')}
          value={text}
          onChange={(event) => onChange({ text: event.target.value })}
          onKeyDown={onKeyDown}
          onPaste={({ clipboardData }) => void attach(clipboardData.files)}
          className="block field-sizing-content max-h-[30vh] w-full resize-none px-3.5 pt-3 pb-1 text-[14px]/6 outline-none placeholder:text-muted"
        />
        <div className="flex items-center p-1.5">
          <input
            ref={chooser}
            hidden
            type="file"
            multiple
            onChange={({ target }) => {
              void attach(target.files)
              target.value = ''
            }}
          />
          <Button
            variant="ghost"
            icon={Paperclip}
            aria-label={t('playground.file.choose')}
            onClick={() => chooser.current?.click()}
          />
          <Button
            variant="ghost"
            icon={Link}
            aria-label={t('playground.image.fromUrl')}
            onClick={() => setAskingUrl(true)}
          />
          <p className="flex-1 truncate px-3 text-right text-xs text-muted">
            {t(onStop ? 'playground.keysBusy' : 'playground.keys')}
          </p>
          {onStop ? (
            <Button icon={CircleStop} onClick={onStop}>
              {t('reply.stop')}
            </Button>
          ) : (
            <Button variant="primary" icon={ArrowUp} disabledReason={reason} onClick={submit}>
              {t('reply.send')}
            </Button>
          )}
        </div>
      </div>
      {askingUrl && (
        <ImageUrlDialog
          onFetched={(image) => {
            onChange((now) => ({ images: [...(now.images ?? []), image] }))
            setAskingUrl(false)
          }}
          onClose={() => setAskingUrl(false)}
        />
      )}
    </div>
  )
}
