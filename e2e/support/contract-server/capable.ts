// A model that looks at what it is sent, so that whatever is lost on the way shows in its answer.
import { inflateSync } from 'node:zlib'
import type { JsonObject } from '#shared/json.ts'
import type { Answer } from './answer.ts'
import type { Scripted } from './play.ts'
import type { RecordedRequest } from './server.ts'
import { objectsIn } from './vendor.ts'

/** By which of red, green and blue are lit. */
const COLOURS = ['black', 'blue', 'green', 'cyan', 'red', 'purple', 'yellow', 'white']
const PALETTE = 3

/**
 * Repeats its tools' results, or else calls the first tool offered, or else reads out the last PDF, or else names the
 * colour of the last PNG.
 */
export function capable({ body }: RecordedRequest): Scripted | undefined {
  const answer = answerTo(body)
  return answer && { answer }
}

function answerTo(body: JsonObject): Answer | undefined {
  const turns = objectsIn(body.messages ?? body.input ?? body.contents)
  const sinceLastWords = turns.slice(turns.findLastIndex(isPlainReply) + 1)
  const results = sinceLastWords.flatMap(resultIn)
  if (results.length > 0) return { text: `The tool said: ${results.join(', ')}` }

  const tool = objectsIn(body.tools).find(({ name }) => typeof name === 'string')
  if (tool) {
    const call = { id: `call_${turns.length}`, name: String(tool.name), input: argumentsFor(tool) }
    return { reasoning: 'A tool knows this.', tool_calls: [call] }
  }
  const pdf = turns.flatMap((part) => bytesIn(part, 'application/pdf')).at(-1)
  if (pdf) return { text: wordsOf(pdf) }
  const png = turns.flatMap((part) => bytesIn(part, 'image/png')).at(-1)
  return png && { text: colourOf(png) }
}

function isPlainReply(turn: JsonObject): boolean {
  const calls = objectsIn(turn).some((part) => part.tool_calls ?? part.functionCall ?? part.type === 'tool_use')
  return (turn.role === 'assistant' || turn.role === 'model') && !calls
}

/** The results that this part of a request holds, as text. */
export function resultIn(part: JsonObject): string[] {
  const isResult = part.role === 'tool' || part.type === 'tool_result' || part.type === 'function_call_output'
  const result = isResult ? (part.content ?? part.output) : objectsIn(part.functionResponse)[0]?.response
  if (result === undefined) return []
  if (typeof result === 'string') return [result]
  return objectsIn(result)
    .map(({ text, output, error }) => text ?? output ?? error)
    .filter((words) => typeof words === 'string')
}

function argumentsFor(tool: JsonObject): JsonObject {
  const schema = (tool.parameters ?? tool.input_schema ?? tool.parametersJsonSchema) as { required?: string[] }
  return Object.fromEntries(schema?.required?.map((name) => [name, 'example']) ?? [])
}

function bytesIn({ url, image_url, file_data, data, media_type, mimeType }: JsonObject, type: string): Buffer[] {
  const address =
    typeof data === 'string' ? `data:${String(media_type ?? mimeType)};base64,${data}` : (url ?? image_url ?? file_data)
  const head = `data:${type};base64,`
  return typeof address === 'string' && address.startsWith(head)
    ? [Buffer.from(address.slice(head.length), 'base64')]
    : []
}

/** The strings that the first content stream shows. */
function wordsOf(pdf: Buffer): string {
  const stream = pdf.subarray(pdf.indexOf('stream\n') + 'stream\n'.length, pdf.indexOf('\nendstream'))
  const commands = pdf.includes('/FlateDecode') ? inflateSync(stream) : stream
  return Array.from(commands.toString('latin1').matchAll(/\((.*?)\) Tj/g), ([, words]) => words).join(' ')
}

/** Of the first pixel, which no filter changes, in an 8-bit RGB, RGBA or palette image. */
function colourOf(png: Buffer): string {
  const chunks: Record<string, Buffer[]> = {}
  for (let at = 8; at + 12 <= png.length; at += png.readUInt32BE(at) + 12) {
    const ofType = (chunks[png.toString('latin1', at + 4, at + 8)] ??= [])
    ofType.push(png.subarray(at + 8, at + 8 + png.readUInt32BE(at)))
  }
  const row = inflateSync(Buffer.concat(chunks.IDAT ?? [])).subarray(1)
  const [red = 0, green = 0, blue = 0] = png[25] === PALETTE ? chunks.PLTE![0]!.subarray(row[0]! * 3) : row
  if (red > 200 && green > 100 && green < 180 && blue < 80) return 'orange'
  const lit = (level: number): number => Number(level > 64 && level > Math.max(red, green, blue) * 0.65)
  return COLOURS[lit(red) * 4 + lit(green) * 2 + lit(blue)]!
}
