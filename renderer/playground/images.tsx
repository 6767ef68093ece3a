import { X } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '#renderer/ui/button.tsx'
import { cx } from '#renderer/ui/cx.ts'
import type { ImageBlock } from '#shared/neutral.ts'
import type { Attachment } from './drafts.ts'

export const IMAGE_TYPES = 'image/jpeg,image/png,image/gif,image/webp'

/** Far past any limit of the core's, which judges the rest. Reading such a file would freeze the window. */
export const MAX_FILE_BYTES = 50_000_000

export function readImage(file: File): Promise<Attachment> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.addEventListener('error', () => reject(reader.error))
    reader.addEventListener('load', () => {
      const data = (reader.result as string).split(',')[1] ?? ''
      resolve({ type: 'image', source: { media_type: file.type, data } })
    })
    reader.readAsDataURL(file)
  })
}

const Picture = memo(function Picture(props: { image: ImageBlock; alt: string; className: string }): ReactNode {
  const { source } = props.image
  if (!('data' in source)) return source.url
  return <img src={`data:${source.media_type};base64,${source.data}`} alt={props.alt} className={props.className} />
})

export function Images({ images, onRemove }: { images: ImageBlock[]; onRemove?: (index: number) => void }): ReactNode {
  const { t } = useTranslation()
  if (images.length === 0) return null
  return (
    <ul className={cx('flex flex-wrap gap-2', onRemove ? 'max-h-36 overflow-y-auto px-3 pt-3' : 'justify-end')}>
      {images.map((image, index) => (
        <li key={index} className="flex items-center overflow-hidden rounded-lg border bg-canvas text-xs">
          <Picture
            image={image}
            alt={t('playground.image.nth', { n: index + 1 })}
            className={onRemove ? 'size-14 object-cover' : 'h-32 max-w-64 object-contain'}
          />
          {onRemove && (
            <Button
              variant="ghost"
              icon={X}
              aria-label={t('playground.image.remove', { n: index + 1 })}
              onClick={() => onRemove(index)}
            />
          )}
        </li>
      ))}
    </ul>
  )
}
