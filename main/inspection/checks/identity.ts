import { isSameModel, namesAModel } from '#main/pricing/model-names.ts'
import { randomCode } from '#main/verification/random-code.ts'
import { isObject } from '#shared/json.ts'
import { userMessage } from '#shared/neutral.ts'
import { sellerOf } from '../billing/seller.ts'
import type { Check, Outcome } from '../check.ts'
import { quote, say } from '../evidence.ts'
import type { Session } from '../session.ts'

/** Each round is a whole reply and a streamed one. A relay may swap only one kind, or only some of the time. */
const ROUNDS = 3
/** Extra rounds, to confirm a swap that was seen once. */
const MORE_ROUNDS = 4

interface Named {
  stream: boolean
  name: string | null
}

/** A kind of request that fails is not sent again, and the other kind goes on. */
async function askNames(session: Session, isEnough: (replies: Named[], rounds: number) => boolean): Promise<Named[]> {
  const replies: Named[] = []
  const kinds = new Set([false, true])
  for (let rounds = 0; kinds.size > 0 && !isEnough(replies, rounds); rounds++) {
    for (const stream of kinds) {
      try {
        // The code keeps a relay from replaying one reply.
        const { reply } = await session.ask({ messages: [userMessage(`Say only OK. (${randomCode()})`)] }, { stream })
        replies.push({ stream, name: reply.reported_model ? quote(reply.reported_model) : null })
      } catch (thrown) {
        if (replies.length === 0) throw thrown
        kinds.delete(stream)
      }
    }
  }
  return replies
}

async function run(session: Session): Promise<Outcome> {
  const { snapshot } = session.subject
  const { model: asked, options } = snapshot
  const seller = await sellerOf(snapshot)
  const isOther = ({ name }: Named): boolean => name !== null && !isSameModel(asked, name)
  const isSwap = (reply: Named): boolean =>
    isOther(reply) && (namesAModel(reply.name ?? '') || Boolean(reply.name?.startsWith(`${asked}-`)))
  const replies = await askNames(session, (soFar, rounds) => {
    const needsConfirming = seller === 'reseller' && soFar.filter(isSwap).length === 1
    return rounds >= ROUNDS + (needsConfirming ? MORE_ROUNDS : 0)
  })

  const swaps = replies.filter(isSwap)
  const named = (swaps[0] ?? replies.find(isOther) ?? replies.find(({ name }) => name))?.name
  if (!named) return { verdict: 'unknown', claimed: asked, sentence: say('unnamed') }
  const groups = Map.groupBy(replies, ({ stream, name }) => `${stream} ${name}`)
  const evidence = [...groups.values()].flatMap(([first, ...rest]) =>
    first?.name ? say(first.stream ? 'streamed' : 'whole', { name: first.name, count: rest.length + 1 }) : [],
  )
  const finding = (verdict: Outcome['verdict'], key: string): Outcome => ({
    verdict,
    claimed: asked,
    measured: named,
    sentence: say(key, { asked, named, count: swaps.length, total: replies.length }),
    evidence: [...evidence, say('only_a_name')],
  })

  if (!replies.some(isOther)) return finding('ok', 'same')
  if (
    isObject(options.extra_body) &&
    ['model', 'models', 'fallbacks'].some((field) => field in Object(options.extra_body))
  )
    return finding('unknown', 'own_options')
  if (seller !== 'reseller') return finding('unknown', seller === 'vendor' ? 'redirected' : 'unknown_id')
  if (swaps.length === 0) return finding('unknown', 'unknown_name')
  if (swaps.length === 1) return finding('unknown', 'once')
  return finding('fault', swaps.length === replies.length ? 'swapped' : 'sometimes_swapped')
}

export const identity: Check = {
  estimate: () => ({ requests: 2 * ROUNDS, input_tokens: 2 * ROUNDS * 20, output_tokens: 2 * ROUNDS * 5 }),
  run,
}
