import type { Keychain } from '#main/secrets/keychain.ts'

/**
 * Lets the app's vault and each task's share the keychain's answers, since asking may prompt the user. The function
 * that it returns gives one vault its keychain. A vault that reads an entry again, or after writing it, is checking on
 * it, and reaches the real keychain.
 */
export function shareKeychain(keychain: Keychain): () => Keychain {
  const answers = new Map<string, string | null>()
  return () => {
    const used = new Set<string>()
    return {
      async read(account, waitMs) {
        const known = used.has(account) ? undefined : answers.get(account)
        used.add(account)
        const answer = known ?? (await keychain.read(account, waitMs))
        answers.set(account, answer)
        return answer
      },
      write(account, secret, waitMs) {
        used.add(account)
        return keychain.write(account, secret, waitMs)
      },
      remove: (account) => keychain.remove(account),
    }
  }
}
