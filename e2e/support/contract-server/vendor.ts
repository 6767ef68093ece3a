import type { IncomingHttpHeaders } from 'node:http'
import { z } from 'zod'
import { isObject, type JsonObject } from '#shared/json.ts'
import type { FullAnswer } from './answer.ts'

export interface Embedder {
  path: RegExp
  body: z.ZodType
  reply(body: JsonObject): JsonObject
}

export interface VendorError {
  status: number
  message?: string
  /** The vendor's own word for it: OpenAI's `code`, Anthropic's `type` or Google's `reason`. */
  code?: string
}

/** One vendor's side of the wire. */
export interface Vendor {
  /** What a user types after the origin. */
  base_path: string
  path: RegExp
  models_path: string
  embedder?: Embedder
  request_id_header?: string
  /** A null key stands for a local server, which asks for none. */
  checkHeaders(headers: IncomingHttpHeaders, key: string | null): VendorError | undefined
  body: z.ZodType
  streams(url: URL, body: JsonObject): boolean
  /** The request matters where it chooses what a reply holds. */
  whole(answer: FullAnswer, request?: JsonObject): JsonObject
  frames(answer: FullAnswer, request?: JsonObject): string[]
  error(error: VendorError & { message: string }): JsonObject
  modelList(ids: string[]): JsonObject
}

export const object = z.record(z.string(), z.unknown())
export const toolName = z.string().regex(/^[\w-]{1,64}$/)

/** Fields that the vendor knows, and whose values this server does not examine. */
export function known(names: string): Record<string, z.ZodOptional<z.ZodUnknown>> {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, z.unknown().optional()]))
}

export function sameItems(left: string[], right: string[]): boolean {
  return JSON.stringify(left.toSorted()) === JSON.stringify(right.toSorted())
}

/** Anthropic and Google read neighbouring turns of one role as one turn. */
export function merged<Turn extends { role: string }>(
  turns: Turn[],
  join: (first: Turn, second: Turn) => Turn,
): Turn[] {
  return turns.reduce<Turn[]>((all, turn) => {
    const last = all.at(-1)
    return last?.role === turn.role ? all.with(-1, join(last, turn)) : [...all, turn]
  }, [])
}

export function dataFrame(data: JsonObject, newline = '\n'): string {
  return `data: ${JSON.stringify(data)}${newline}${newline}`
}

export function namedFrame(data: JsonObject): string {
  return `event: ${String(data.type)}\n${dataFrame(data)}`
}

/** Every object in a JSON value, at any depth, in the order of the document. */
export function objectsIn(value: unknown): JsonObject[] {
  if (Array.isArray(value)) return value.flatMap(objectsIn)
  return isObject(value) ? [value, ...Object.values(value).flatMap(objectsIn)] : []
}
