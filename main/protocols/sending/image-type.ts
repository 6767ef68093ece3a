/** Each image type's magic bytes, in hex. */
const SIGNATURES = Object.entries({
  'image/jpeg': /^ffd8ff/,
  'image/png': /^89504e470d0a1a0a/,
  'image/gif': /^474946383[79]61/,
  'image/webp': /^52494646.{8}57454250/,
})

export function sniffImageType(bytes: Uint8Array): string | undefined {
  const start = Buffer.from(bytes.subarray(0, 12)).toString('hex')
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0]
}

export function typeOfBase64(data: string): string | undefined {
  return sniffImageType(Buffer.from(data.slice(0, 16), 'base64'))
}
