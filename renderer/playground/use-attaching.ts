import { useState } from 'react'
import { useSettings } from '#renderer/core/queries.ts'
import { type AttachmentLimits, checkFileLimits, identifyFile, maxAttachedBytes } from '#shared/attachments.ts'
import { type ErrorInfo, invalidInput, ModelbayError } from '#shared/errors.ts'
import type { AttachedFile, AttachedImage } from '#shared/playground.ts'
import type { ChangeDraft } from './drafts.ts'

export interface RefusedFile {
  name: string
  error: ErrorInfo
}

interface Attaching {
  /** Adds to the draft those that can be sent. It never rejects. */
  attach: (files: FileList | null) => Promise<void>
  isReading: boolean
  refused: RefusedFile[]
  forgetRefused: () => void
}

/** A FileReader encodes away from the thread that draws. */
function base64Of(bytes: Uint8Array): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.addEventListener('error', () => reject(reader.error))
    reader.addEventListener('load', () => resolve((reader.result as string).split(',')[1] ?? ''))
    reader.readAsDataURL(new Blob([bytes as Uint8Array<ArrayBuffer>]))
  })
}

async function readFile(file: File, limits: AttachmentLimits): Promise<AttachedImage | AttachedFile> {
  const start = await file.slice(0, maxAttachedBytes(limits) + 1).arrayBuffer()
  const { type, media_type, bytes } = identifyFile(file.name, new Uint8Array(start), limits)
  return { type, name: file.name, source: { media_type, data: await base64Of(bytes) } }
}

export function useAttaching(changeDraft: ChangeDraft): Attaching {
  const limits = useSettings()
  const [reading, setReading] = useState(0)
  const [refused, setRefused] = useState<RefusedFile[]>([])

  function add(block: AttachedImage | AttachedFile): void {
    changeDraft(({ images = [], files = [] }) => {
      // The core applies the same limits to the whole conversation. Here they keep a draft small enough to reach it.
      checkFileLimits([...images, ...files, block], limits)
      return block.type === 'image' ? { images: [...images, block] } : { files: [...files, block] }
    })
  }

  async function attach(files: FileList | null): Promise<void> {
    if (!files?.length) return
    setRefused([])
    setReading((count) => count + 1)
    for (const file of Array.from(files)) {
      try {
        add(await readFile(file, limits))
      } catch (thrown) {
        const { name } = file
        const error =
          thrown instanceof ModelbayError ? thrown : invalidInput('files', 'attachment_unreadable', { name })
        setRefused((earlier) => [...earlier, { name, error: error.toJSON() }])
      }
    }
    setReading((count) => count - 1)
  }

  return { attach, isReading: reading > 0, refused, forgetRefused: () => setRefused([]) }
}
