import QuickLRU from 'quick-lru'
import { noteInSignature } from '#main/protocols/serving/own-signature.ts'
import type { JsonObject } from '#shared/json.ts'

const MAY_BE_SIGNED = /ignature"|encrypted/
const SIGNED = /(?:ignature|"encrypted_content|"reasoning\.encrypted", ?"data)": ?"([^"]+)"/g

/** Signatures differ at the end. It is copied because V8 would keep the whole reply in memory for a slice. */
const endOf = (signature: string): string => Buffer.from(signature.slice(-48)).toString()

/** Remembers which model and key issued each signature in the replies that this process has passed on. */
export class SignatureIssuers {
  readonly #issuers = new QuickLRU<string, string>({ maxSize: 20_000 })

  record(reply: string, issuer: string): void {
    if (!MAY_BE_SIGNED.test(reply)) return
    for (const [, signature = ''] of reply.matchAll(SIGNED)) this.#issuers.set(endOf(signature), issuer)
  }

  /** The issuer of the last signature in a request, so that a key pool can prefer that key. */
  latestIssuerIn(body: JsonObject): string | undefined {
    const signature = [...JSON.stringify(body).matchAll(SIGNED)].at(-1)?.[1]
    return signature && this.#issuers.get(endOf(signature))
  }

  /** An unknown signature may be this endpoint's own, so it does not count as foreign. */
  isForeign(signature: string, issuer: string): boolean {
    if (noteInSignature(signature) !== undefined) return true
    const known = this.#issuers.get(endOf(signature))
    return known !== undefined && known !== issuer
  }
}
