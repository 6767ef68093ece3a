import { File, FileAudio, FileText, FileType, FileVideo, type LucideIcon, X } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useFormat } from '#renderer/i18n/use-format.ts'
import { Button } from '#renderer/ui/button.tsx'
import { sizeOf } from '#shared/attachments.ts'
import type { FileKind } from '#shared/file-types.ts'
import { type AttachedImage, type FileSummary, summaryOf, type Turn } from '#shared/playground.ts'
import type { ChangeDraft, Draft } from './drafts.ts'

const ICONS: Record<FileKind, LucideIcon> = {
  pdf: FileText,
  text: FileType,
  audio: FileAudio,
  video: FileVideo,
  other: File,
}

const Picture = memo(function Picture(props: { image: AttachedImage; alt: string; className: string }): ReactNode {
  const { image, ...rest } = props
  return <img src={`data:${image.source.media_type};base64,${image.source.data}`} title={image.name} {...rest} />
})

interface ChipProps extends Omit<FileSummary, 'kind'> {
  kind: FileKind | 'image'
  preview: ReactNode
  remove?: ReactNode
}

function AttachmentChip({ name, kind, size, preview, remove }: ChipProps): ReactNode {
  const { t } = useTranslation()
  const format = useFormat()
  return (
    <li className="flex h-12 max-w-60 min-w-0 items-center rounded-lg border bg-canvas px-1.5 text-xs">
      {preview}
      <div className="min-w-0 pr-1.5 pl-2">
        <p title={name} className="truncate font-medium">
          {name}
        </p>
        <p className="truncate text-muted tabular-nums">
          {t(`playground.file.kind.${kind}`)} · {format.size(size)}
        </p>
      </div>
      {remove}
    </li>
  )
}

function FileChip({ file, remove }: { file: FileSummary; remove?: ReactNode }): ReactNode {
  const Icon = ICONS[file.kind]
  const preview = (
    <span className="grid size-9 shrink-0 place-items-center rounded-md bg-accent/10 text-accent">
      <Icon size={18} />
    </span>
  )
  return <AttachmentChip {...file} preview={preview} remove={remove} />
}

export function DraftAttachments({ draft, onChange }: { draft: Draft; onChange: ChangeDraft }): ReactNode {
  const { t } = useTranslation()
  const { images = [], files = [] } = draft
  if (images.length + files.length === 0) return null
  const remove = (label: string, rest: Draft): ReactNode => (
    <Button variant="ghost" icon={X} aria-label={label} onClick={() => onChange(rest)} />
  )
  return (
    <ul aria-label={t('playground.file.list')} className="flex max-h-36 flex-wrap gap-2 overflow-y-auto px-3 pt-3">
      {images.map((image, index) => {
        const nth = t('playground.image.nth', { n: index + 1 })
        return (
          <AttachmentChip
            key={index}
            name={image.name ?? nth}
            kind="image"
            size={sizeOf(image)}
            preview={<Picture image={image} alt={nth} className="size-9 shrink-0 rounded-md object-cover" />}
            remove={remove(t('playground.image.remove', { n: index + 1 }), { images: images.toSpliced(index, 1) })}
          />
        )
      })}
      {files.map((file, index) => (
        <FileChip
          key={index}
          file={summaryOf(file)}
          remove={remove(t('playground.file.remove', { name: file.name }), { files: files.toSpliced(index, 1) })}
        />
      ))}
    </ul>
  )
}

export function SentAttachments({ turn: { images, files } }: { turn: Turn }): ReactNode {
  const { t } = useTranslation()
  if (images.length + files.length === 0) return null
  return (
    <ul aria-label={t('playground.file.list')} className="flex flex-wrap items-end justify-end gap-2">
      {images.map((image, index) => (
        <li key={index} className="overflow-hidden rounded-lg border bg-canvas text-xs">
          <Picture
            image={image}
            alt={t('playground.image.nth', { n: index + 1 })}
            className="h-32 max-w-64 object-contain"
          />
        </li>
      ))}
      {files.map((file, index) => (
        <FileChip key={index} file={file} />
      ))}
    </ul>
  )
}
