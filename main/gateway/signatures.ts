import QuickLRU from 'quick-lru'
import { noteInSignature } from '#main/protocols/serving/own-signature.ts'
import type { JsonObject } from '#shared/json.ts'

const MAY_BE_SIGNED = /ignature"|encrypted/
const SIGNED = /(?:ignature|"encrypted_content|"reasoning\.encrypted", ?"data)": ?"([^"]+)"/g

/** Signatures share their beginnings, but not their ends. The copy keeps a slice from holding its whole reply in memory. */
const endOf = (signature: string): string => Buffer.from(signature.slice(-48)).toString()

/** Who issued the signatures in the replies that this process has passed on. */
export class SignatureIssuers {
  readonly #issuers = new QuickLRU<string, string>({ maxSize: 20_000 })

  record(reply: string, issuer: string): void {
    if (!MAY_BE_SIGNED.test(reply)) return
    for (const [, signature = ''] of reply.matchAll(SIGNED)) this.#issuers.set(endOf(signature), issuer)
  }

  /** Who issued the last signature in a request, so that a pool can prefer that key. */
  latestIssuerIn(body: JsonObject): string | undefined {
    const signature = [...JSON.stringify(body).matchAll(SIGNED)].at(-1)?.[1]
    return signature && this.#issuers.get(endOf(signature))
  }

  /** One that we have never seen may well be the endpoint's own, so it stays. */
  isForeign(signature: string, issuer: string): boolean {
    if (noteInSignature(signature) !== undefined) return true
    const known = this.#issuers.get(endOf(signature))
    return known !== undefined && known !== issuer
  }
}
