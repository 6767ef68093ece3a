// Decides which of a request's images and files a refusal is about.
import { ATTACHMENT_KINDS, type AttachmentKind } from '#main/protocols/options/common-options.ts'
import { anyOf } from '#main/protocols/reading/error-rules.ts'
import { attachmentFingerprint, kindOf } from '#main/protocols/reshaping/attachments.ts'
import { UNSUPPORTED } from './field-refusals.ts'
import { complaintIn } from './named-fields.ts'
import type { Refusal } from './refusal.ts'

const FILE = /\b(?:input_)?(?:file|document)s?(?:_data|_url)?\b|文件|文档/i

const KIND_WORDS: Record<AttachmentKind, RegExp> = {
  image:
    /\b(?:input_)?image(?:s|_?url)?\b|\bvision\b|multi-?modal|\bVLM\b|mmproj|text[- ]only|only supports? text|图片|图像|多模态|视觉/i,
  pdf: anyOf(/\bpdfs?\b/, FILE),
  audio: /\b(?:input_)?audio(?:_url)?\b|音频/i,
  video: /\b(?:input_)?videos?(?:_url)?\b|视频/i,
  file: FILE,
}

/** The endpoint does not know some part of a message, and does not say which. */
const UNKNOWN_PART = anyOf(
  /invalid message format|content\W{0,4}(?:\d+\W{1,2})?type\b|content\W{0,2} (?:objects )?must (?:be a string|have a .type)|(?:unknown|unsupported|invalid) (?:\w+ )?content\b|\b(?:part|block) type/,
  /untagged enum \w*Content|content\b.{0,40}(?:valid string|expected (?:a )?string)|mime.?type|media.?type|inline_?data|modalit/,
)

export const ATTACHMENT_WORDS = anyOf(...Object.values(KIND_WORDS), UNKNOWN_PART)

const TAKES_NONE = anyOf(
  UNSUPPORTED,
  /only supported by|invalid (?:\w+ ){0,2}(?:value|type)|input tag|not an? (?:multi-?modal|vision|VLM)|no endpoints found|at most 0 /,
  /text[- ]only|only supports? text|missing data required|(?:cannot|can't) (?:accept|take|handle)|has no vision|非(?:多模态|视觉)/,
)

/** The model may well take the kind, but not this one, or not in this place. */
const ABOUT_ONE =
  /\b(?:url|uri|format|size|dimension|pixel|resolution|page|role|tool|system|assistant|corrupt|animated|detail|base64|cache_control)s?\b|function_call_output|tool_result|file_id|too |exceed|(?:image|audio|video)\/|(?:unsupported|invalid) (?:image|audio|video|file)(?: type)?[.:]|格式|大小|尺寸/i

function kindsNamed(complaint: string): AttachmentKind[] {
  return ATTACHMENT_KINDS.filter((kind) => KIND_WORDS[kind].test(complaint))
}

/** The kinds that the model takes none of. Documents other than PDFs are too varied to be judged by one. */
export function unsupportedKinds(refusal: Refusal): AttachmentKind[][] {
  const complaint = complaintIn(refusal.said).replaceAll(/message format/gi, '')
  if (ABOUT_ONE.test(complaint)) return []
  const named = kindsNamed(complaint)
  // If the refusal names no kind, assume a PDF: it is the likeliest cause, and its text can still be sent.
  const kinds = named.length === 0 ? ['pdf' as const] : TAKES_NONE.test(complaint) ? named : []
  const sent = refusal
    .attachments()
    .filter(({ attachment }) => attachment.type === 'image' || 'data' in attachment.source)
  const isSent = (kind: AttachmentKind): boolean => sent.some(({ attachment }) => kindOf(attachment) === kind)
  return kinds.filter((kind) => kind !== 'file' && isSent(kind)).map((kind) => [kind])
}

/** Fingerprints of the attachments that may be at fault. Those that matter least are given up first. */
export function refusedAttachments(refusal: Refusal): string[][] {
  const named = kindsNamed(complaintIn(refusal.said))
  const sent = refusal.attachments()
  const ofKind = sent.filter(({ attachment }) => named.includes(kindOf(attachment)))
  // "Multimodal" names no kind in particular.
  const suspects = ofKind.length > 0 ? ofKind : named.length === 0 || /modal|多模态/i.test(refusal.said) ? sent : []
  return (['earlier', 'recent', 'newest'] as const).map((place) =>
    suspects.filter((one) => one.place === place).map(({ attachment }) => attachmentFingerprint(attachment)),
  )
}
