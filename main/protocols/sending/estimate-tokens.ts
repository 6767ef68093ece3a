// Counts tokens without the model's tokenizer. The rates are about what the vendors charge.
import { fileKind, type FileKind } from '#shared/file-types.ts'
import type { AssistantBlock, FileBlock, ModelRequest, UserBlock } from '#shared/neutral.ts'

/** Bytes rather than letters, so that Chinese is not counted at a third. */
const BYTES_PER_TOKEN = 3.5
/** A turn's role, and the marks around it. */
const TOKENS_PER_TURN = 4
/** For a large picture. It also stands for any file at a URL, whose size is unknown. */
const TOKENS_PER_IMAGE = 1500
/** Vendors send the model each page's text and a picture of it. */
const TOKENS_PER_PAGE = 2000
/** For a PDF that has compressed its list of pages. */
const BYTES_PER_PAGE = 50_000
/** Audio costs some 32 tokens a second and video 300, at usual bit rates. Office files are compressed text. */
const FILE_BYTES_PER_TOKEN: Record<Exclude<FileKind, 'pdf'>, number> = {
  text: BYTES_PER_TOKEN,
  audio: 500,
  video: 800,
  other: 20,
}

export function estimateTokens({ system = '', messages, tools, json }: ModelRequest): number {
  let tokens = ofText(system) + ofJson(tools) + ofJson(json?.schema)
  for (const { content } of messages) tokens += TOKENS_PER_TURN + ofBlocks(content)
  return Math.ceil(tokens)
}

/** `unfinished` is output that is in no block, such as half a tool call. */
export function estimateOutput(content: readonly AssistantBlock[], unfinished = ''): number {
  return Math.ceil(ofBlocks(content) + ofText(unfinished))
}

export function estimateBytes(bytes: number): number {
  return Math.ceil(bytes / BYTES_PER_TOKEN)
}

/** For a body that has no neutral form. A run of Base64 counts as one image at most. */
export function estimateJson(json: string): number {
  let tokens = ofText(json)
  for (const [run] of json.matchAll(/[\w+/=-]+/g)) tokens -= Math.max(0, ofText(run) - TOKENS_PER_IMAGE)
  return Math.ceil(tokens)
}

const ofText = (text: string): number => Buffer.byteLength(text) / BYTES_PER_TOKEN
const ofJson = (value: object | undefined): number => (value ? ofText(JSON.stringify(value)) : 0)

function ofBlocks(blocks: readonly (UserBlock | AssistantBlock)[]): number {
  return blocks.reduce((tokens, block) => tokens + ofBlock(block), 0)
}

/** Signatures and other native data are not counted, since vendors do not charge for their length. */
function ofBlock(block: UserBlock | AssistantBlock): number {
  if (block.type === 'image') return TOKENS_PER_IMAGE
  if (block.type === 'file') return ofFile(block)
  if (block.type === 'tool_call') return ofText(block.id + block.name) + ofJson(block.input)
  if (block.type === 'tool_result') return ofText(block.tool_call_id) + ofBlocks(block.content)
  return 'text' in block ? ofText(block.text) : 0
}

function ofFile(file: FileBlock): number {
  if ('url' in file.source) return TOKENS_PER_IMAGE
  const { data } = file.source
  const kind = fileKind(file)
  if (kind === 'pdf') return pagesIn(Buffer.from(data, 'base64')) * TOKENS_PER_PAGE
  return Buffer.byteLength(data, 'base64') / FILE_BYTES_PER_TOKEN[kind]
}

/** The size of a PDF says little: one scanned page can outweigh a book. */
function pagesIn(pdf: Buffer): number {
  const listed = pdf.toString('latin1').match(/\/Type\s?\/Page\b/g)?.length
  return listed ?? Math.ceil(pdf.length / BYTES_PER_PAGE)
}
