import { ArrowUp, CircleStop, ImagePlus, Link } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '#renderer/ui/button.tsx'
import { cx } from '#renderer/ui/cx.ts'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import type { Attachment, ChangeDraft, Draft } from './drafts.ts'
import { faultOf } from './fault.ts'
import { ImageUrlDialog } from './image-url-dialog.tsx'
import { IMAGE_TYPES, Images, MAX_FILE_BYTES, readImage } from './images.tsx'

/** Safari ends a composition before its Enter arrives, and marks the key with this code alone. */
const IME_KEY_CODE = 229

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
  const { text = '', images = [] } = draft
  const input = useRef<HTMLTextAreaElement>(null)
  const chooser = useRef<HTMLInputElement>(null)
  const [askingUrl, setAskingUrl] = useState(false)
  const [unread, setUnread] = useState<string[]>([])
  const reason = blocked || (!text.trim() && images.length === 0 && t('reply.needsMessage'))
  const faulty = ['text', 'images'].includes(faultOf(error))

  const attach = (image: Attachment): void => onChange((now) => ({ images: [...(now.images ?? []), image] }))

  async function attachFiles(files: FileList | null): Promise<void> {
    setUnread([])
    for (const file of Array.from(files ?? [])) {
      const fits = IMAGE_TYPES.split(',').includes(file.type) && file.size <= MAX_FILE_BYTES
      const image = fits && (await readImage(file).catch(() => null))
      if (image) attach(image)
      else setUnread((names) => [...names, file.name])
    }
  }

  const onDrag = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes('Files')) return
    event.preventDefault()
    if (event.type === 'drop') void attachFiles(event.dataTransfer.files)
  })
  useEffect(() => {
    const leaving = new AbortController()
    for (const type of ['dragover', 'drop'] as const) addEventListener(type, (event) => onDrag(event), leaving)
    return () => leaving.abort()
  }, [])
  // Before the next key, since the first message swaps this field for its conversation's.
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
    setUnread([])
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
      {unread.length > 0 && (
        <Notice tone="bad" title={t('playground.image.unread', { names: unread.join(', ') })}>
          {t('playground.image.unreadHint', { max: MAX_FILE_BYTES / 1e6 })}
        </Notice>
      )}
      <div
        className={cx(
          'rounded-xl border shadow-xs',
          faulty ? 'border-bad' : 'border-edge has-[textarea:focus]:border-accent',
        )}
      >
        <Images images={images} onRemove={(index) => onChange({ images: images.toSpliced(index, 1) })} />
        <textarea
          ref={input}
          aria-label={t('reply.message')}
          aria-invalid={faulty}
          placeholder={t('reply.placeholder')}
          value={text}
          onChange={(event) => onChange({ text: event.target.value })}
          onKeyDown={onKeyDown}
          onPaste={({ clipboardData }) => void attachFiles(clipboardData.files)}
          className="block field-sizing-content max-h-[30vh] w-full resize-none px-3.5 pt-3 pb-1 text-[14px]/6 outline-none placeholder:text-muted"
        />
        <div className="flex items-center p-1.5">
          <input
            ref={chooser}
            hidden
            type="file"
            multiple
            accept={IMAGE_TYPES}
            onChange={({ target }) => {
              void attachFiles(target.files)
              target.value = ''
            }}
          />
          <Button
            variant="ghost"
            icon={ImagePlus}
            aria-label={t('playground.image.choose')}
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
            attach(image)
            setAskingUrl(false)
          }}
          onClose={() => setAskingUrl(false)}
        />
      )}
    </div>
  )
}
