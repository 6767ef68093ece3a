// Which of a route's members can take a request, going by their facts.
import type { ModelSnapshot } from '#main/models/resolver.ts'
import { estimateTokens } from '#main/protocols/sending/estimate-tokens.ts'
import { fileKind } from '#shared/file-types.ts'
import type { AssistantBlock, ModelRequest, UserBlock } from '#shared/neutral.ts'

/** The estimate is high for plain English by about this much, and a member that does overflow costs only a request. */
const ESTIMATE_MARGIN = 1.25

/** A PDF is not among them, since it can go as text. */
const INPUTS = ['image', 'audio', 'tools'] as const
type Input = (typeof INPUTS)[number]

type Member = Pick<ModelSnapshot, 'facts' | 'options'>

/** The request of a call. It is read only where a member's facts could rule that member out. */
export interface RequestToFit {
  /** Gives undefined for a request that cannot be read. */
  read(): ModelRequest | undefined
  /** The size of its JSON, where that is known at no cost. */
  bytes?: number
}

export interface RouteFit<Given> {
  /** The members to try, in order. There is always one. */
  chosen: readonly Given[]
  /** Passed over only for a window that is an estimate, so worth trying once the chosen have overflowed. */
  reserves: readonly Given[]
  /** Their known windows seem too small. They are chosen only where no member fits. */
  tooSmall: readonly Given[]
}

const windowOf = ({ facts }: Member): number => facts.context_window?.value ?? Number.MAX_SAFE_INTEGER

function lacks({ facts, options }: Member, input: Input): boolean {
  return facts[input]?.value === false && !(input === 'tools' && options.text_tool_calls)
}

/** A token is taken to be two bytes at least. */
function mayNotFit(member: Member, { bytes = Infinity }: RequestToFit): boolean {
  const mayOverflow = member.facts.context_window !== null && bytes / 2 > windowOf(member)
  return mayOverflow || INPUTS.some((input) => lacks(member, input))
}

export function fitRoute<Given extends Member>(members: readonly Given[], given?: RequestToFit): RouteFit<Given> {
  const request = members.length > 1 && given && members.some((member) => mayNotFit(member, given)) && given.read()
  if (!request) return { chosen: members, reserves: [], tooSmall: [] }

  const tokens = estimateTokens(request) / ESTIMATE_MARGIN
  const inputs = inputsOf(request)
  const holds = (member: Given): boolean => tokens <= windowOf(member)
  const missing = (member: Given): number => inputs.filter((input) => lacks(member, input)).length
  const tooSmall = members.filter((member) => !holds(member) && member.facts.context_window?.source !== 'list_price')
  const able = members.filter((member) => missing(member) === 0)
  const chosen = able.filter(holds)
  if (chosen.length > 0)
    return { chosen, reserves: able.filter((member) => !holds(member) && !tooSmall.includes(member)), tooSmall }

  // Nothing is refused on a guess. The likeliest go first: those with the most room, and then with the most inputs.
  const room = (member: Given): number => Math.min(windowOf(member), tokens)
  return { chosen: members.toSorted((a, b) => room(b) - room(a) || missing(a) - missing(b)), reserves: [], tooSmall }
}

function inputsOf({ messages, tools = [] }: ModelRequest): Input[] {
  const inputs = new Set<Input>(tools.length > 0 ? ['tools'] : [])
  function add(block: UserBlock | AssistantBlock): void {
    if (block.type === 'image') inputs.add('image')
    else if (block.type === 'file' && fileKind(block) === 'audio') inputs.add('audio')
    else if (block.type === 'tool_result') block.content.forEach(add)
  }
  for (const { content } of messages) content.forEach(add)
  return [...inputs]
}
