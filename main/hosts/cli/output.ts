import { debugRecordOf } from '#main/protocols/driver/endpoint-error.ts'
import type { Progress } from '#shared/backups.ts'
import type { DebugRecord, ErrorInfo, ModelbayError } from '#shared/errors.ts'
import type { JsonObject } from '#shared/json.ts'
import { describeDebug } from './describe-model.ts'
import { nextStep } from './next-step.ts'
import { plainJson, plainText } from './terminal-text.ts'

const ERASE_LINE = '\r\u001b[2K'

export interface OutputFlags {
  json?: boolean
  debug?: boolean
}

export function describeError(
  { message, code, field, hint, request_id }: ErrorInfo,
  ...steps: (string | undefined)[]
): string {
  const details = [field && `Field: ${field}`, request_id && `Request id: ${request_id}`, hint, ...steps].filter(
    Boolean,
  )
  return [`${message} (${code})`, ...details].join('\n  ')
}

/** Everything that a command prints: results on standard output, remarks and progress on standard error. */
export class Output {
  readonly #json: boolean
  readonly #debug: boolean
  #showsProgress = false

  constructor({ json = false, debug = false }: OutputFlags) {
    this.#json = json
    this.#debug = debug
  }

  get isForPeople(): boolean {
    return !this.#json
  }

  /** The command's one result: `value` for a program, or its description for a person. */
  result(value: unknown, describe: () => string): void {
    if (this.#json) this.#write(process.stdout, `${plainJson(value)}\n`)
    else this.text(`${describe()}\n`)
  }

  /** Text for a person, ahead of the result. */
  text(text: string): void {
    if (!this.#json) this.#write(process.stdout, plainText(text))
  }

  remark(line: string): void {
    this.#write(process.stderr, `${plainText(line)}\n`)
  }

  debug(record: DebugRecord | null): void {
    if (record && this.#debug) this.remark(describeDebug(record))
  }

  failure(failure: ModelbayError, more: JsonObject = {}, lastLine?: string): void {
    const error = failure.toJSON()
    this.debug(debugRecordOf(failure))
    if (this.#json) this.#write(process.stdout, `${plainJson({ error, ...more })}\n`)
    else this.remark(`Error: ${describeError(error, nextStep(failure, this.#debug), lastLine)}`)
  }

  /** A line on the terminal that whatever is printed next replaces. */
  progress(line: string): void {
    if (!process.stderr.isTTY) return
    process.stderr.write(ERASE_LINE + plainText(line))
    this.#showsProgress = true
  }

  share(work: string, { done, total }: Progress): void {
    this.progress(`${work}… ${Math.floor((100 * done) / total)}%`)
  }

  #write(stream: NodeJS.WriteStream, text: string): void {
    if (this.#showsProgress) process.stderr.write(ERASE_LINE)
    this.#showsProgress = false
    stream.write(text)
  }
}
