// What a file is, going by its first bytes.
import { PDF, typeOfName } from './file-types.ts'

const SIGNATURE_BYTES = 48

/** Patterns of hex digits. MP4's container, `ftyp`, also holds HEIC, AVIF and raw photos, so its brand is read too. */
const SIGNATURES = Object.entries({
  'image/jpeg': /^ffd8ff/,
  'image/png': /^89504e470d0a1a0a/,
  'image/gif': /^474946383[79]61/,
  'image/webp': /^52494646.{8}57454250/,
  [PDF]: /^(efbbbf)?(0a|0d|20)*255044462d/,
  'audio/wav': /^52494646.{8}57415645/,
  'audio/mpeg': /^(4944330[2-4]|ff[ef][23ab])/,
  'audio/aac': /^(4944330[2-4]|fff[0189])/,
  'audio/flac': /^664c6143[08]0/,
  'audio/ogg': /^4f67675300/,
  'audio/aiff': /^464f524d.{8}4149464[36]/,
  'video/quicktime': /^0000....667479707174/,
  'video/3gpp': /^0000....66747970336770/,
  'video/mp4': /^0000....66747970(?!6865|6d6966|6d7366|617669|637278|4d344[12])/,
  'audio/mp4': /^0000....66747970(?!6865|6d6966|6d7366|617669|637278)/,
  'video/webm': /^1a45dfa3.*7765626d/,
  'video/x-matroska': /^1a45dfa3/,
  'video/x-msvideo': /^52494646.{8}41564920/,
  'video/mpeg': /^000001b[3a]/,
})

export function hexStart(bytes: Uint8Array): string {
  return Array.from(bytes.subarray(0, SIGNATURE_BYTES), (byte) => byte.toString(16).padStart(2, '0')).join('')
}

/** The first type that fits the bytes. The name only chooses among types that begin alike, as MP4 audio and video do. */
export function sniffType(bytes: Uint8Array, name = ''): string | undefined {
  const start = hexStart(bytes)
  const types = SIGNATURES.filter(([, signature]) => signature.test(start)).map(([type]) => type)
  return types.find((type) => type === typeOfName(name)) ?? types[0]
}
