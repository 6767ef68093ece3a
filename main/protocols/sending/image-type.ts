import { sniffType } from '#shared/file-signatures.ts'

export function sniffImageType(bytes: Uint8Array): string | undefined {
  const type = sniffType(bytes)
  return type?.startsWith('image/') ? type : undefined
}

export function typeOfBase64(data: string): string | undefined {
  return sniffImageType(Buffer.from(data.slice(0, 16), 'base64'))
}
