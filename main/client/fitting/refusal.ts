// What a row of the table of mends is made of.
import type { WrittenRequest } from '#main/protocols/driver/write.ts'
import type { MendedOptions } from '#main/protocols/options/common-options.ts'
import type { Protocol } from '#main/protocols/protocol.ts'
import type { PlacedAttachment } from '#main/protocols/reshaping/attachments.ts'
import type { BodyFormat } from '#main/protocols/reshaping/body-format.ts'
import type { ErrorCode } from '#shared/error-codes.ts'
import type { JsonObject } from '#shared/json.ts'
import type { MendValue } from '#shared/mends.ts'

/** A request as it is sent, with what it takes to look into it. */
export interface Inspected extends WrittenRequest {
  format: BodyFormat
}

/** A request that an endpoint has refused. */
export interface Refusal extends Inspected {
  /** The endpoint's error message, without the model's id. */
  said: string
  code: ErrorCode
  protocol: Protocol
  sender: 'test' | 'translated' | 'passed_on'
  /** The options that the user has set. */
  own: JsonObject
  /** The model's own temperature. */
  temperature: number | null
  /** The options that the request was written with, mends included. */
  options: MendedOptions & JsonObject
  /** The images and files that it held. */
  attachments(): PlacedAttachment[]
}

export interface MendRow {
  name: string
  /** The option that makes the change. Setting it on the model makes the mend permanent. */
  option: string
  /** The error messages that the row handles, unless they also match `unless`. */
  refusal: RegExp
  unless?: RegExp
  /**
   * The option's values to try, in order. The first that changes the request is used. A list adds to the option's list.
   */
  values: readonly MendValue[] | ((refusal: Refusal) => readonly MendValue[])
  /** Whether the values would override something other than `option` that the user has set. */
  overrides?(refusal: Refusal): boolean
  /**
   * What a later request must have in common with the refused one, both as they are without mends, for the kept mend to
   * apply. Undefined means that it does not apply. Without this, the option is set for every request.
   */
  scope?(request: Inspected, value: MendValue): unknown
  /** A mend that works is stored, unless it is about one conversation (`memory`) or one prompt (`never`). */
  keep?: 'memory' | 'never'
  /** The change loses nothing, so it is kept even where it may have been needless. */
  is_lossless?: true
  /** A test suggests a mend, unless it applies it as a call would, or must show the refusal as it is. */
  in_test?: 'apply' | 'never'
  /** The row changes what the user has set, which only a suggestion may. */
  only_in_test?: true
  /** The row also answers an error that reads as an overflow. */
  answers_overflow?: true
}
