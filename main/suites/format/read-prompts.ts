import { isObject, parseJson } from '#shared/json.ts'
import { type PromptMessage, promptMessagesSchema, type SuitePrompt } from '#shared/suite-file.ts'
import { fieldsOf, itemsOf, scalarText } from './fields.ts'
import { extensionOf, isFileReference, parseDocument, type SuiteFolder } from './folder.ts'
import type { Place } from './place.ts'

/** promptfoo takes these for files or programs, even without `file://`. */
const BARE_PATH = /^[^\s{]+\.(txt|md|j2|jsonl?|ya?ml|csv|[cm]?[jt]s|py|rb|pl|sh|bash|ps1|bat)(:\w+)?$/i
const ELSEWHERE = /^(exec:|(langfuse|portkey|helicone):\/\/)/

const isConversation = (value: unknown): value is unknown[] =>
  Array.isArray(value) && isObject(value[0]) && 'role' in value[0]

export async function readPrompts(
  listed: unknown,
  listPlace: Place,
  folder: SuiteFolder,
): Promise<{ prompt: SuitePrompt; place: Place }[]> {
  const items = isConversation(listed) ? [{ value: listed, place: listPlace }] : itemsOf(listed, listPlace)
  const prompts = []
  for (const { value, place } of items) {
    for (const prompt of await readPrompt(value, place, folder)) prompts.push({ prompt, place })
  }
  return prompts
}

async function readPrompt(value: unknown, place: Place, folder: SuiteFolder): Promise<SuitePrompt[]> {
  if (Array.isArray(value)) return [messagesOf(value, place)]
  const { raw, id } = isObject(value) ? fieldsOf(value, ['id', 'raw', 'label'], place) : { raw: value, id: null }
  const text = scalarText(raw ?? id, place)
  if (ELSEWHERE.test(text)) throw place.unsupported(text)
  if (!isFileReference(text) && !BARE_PATH.test(text)) return [textOrMessages(text, place)]

  const file = await folder.read(text, place)
  const extension = extensionOf(file.name)
  if (['.csv', '.tsv', '.jsonl'].includes(extension)) throw place.unsupported(text)
  if (['.json', '.yaml', '.yml'].includes(extension)) {
    const document = parseDocument(file)
    return [messagesOf(document.value, document.place)]
  }
  const parts = extension === '.txt' ? file.text.split(/^---[ \t]*$/m).filter((part) => part.trim()) : [file.text]
  if (parts.length === 0) throw place.fault('suite_prompt_empty')
  return parts.map((part) => textOrMessages(part.replaceAll('\r\n', '\n').trim(), place))
}

function textOrMessages(text: string, place: Place): SuitePrompt {
  const parsed = text.trimStart().startsWith('- role:')
    ? parseDocument({ name: 'prompts', text }).value
    : parseJson(text)
  return isConversation(parsed) ? messagesOf(parsed, place) : text
}

function messagesOf(value: unknown, place: Place): PromptMessage[] {
  const messages = itemsOf(value, place).map((item) => {
    const { role, content } = fieldsOf(item.value, ['role', 'content'], item.place)
    const parts = itemsOf(content, item.place).map(({ value: part }) => {
      if (isObject(part) && typeof part.type === 'string' && part.type !== 'text')
        throw item.place.unsupported(part.type)
      return scalarText(isObject(part) ? (part.text ?? part) : part, item.place)
    })
    return { role: role === 'developer' ? 'system' : role, content: parts.join('\n') }
  })
  const { data, error } = promptMessagesSchema.safeParse(messages)
  if (data) return data
  const index = Number(error.issues[0]?.path[0])
  throw place.at(index).unsupported(`role: ${JSON.stringify(messages[index]?.role ?? null)}`)
}
