import en from '#locales/en/playground.json' with { type: 'json' }
import zh from '#locales/zh-CN/playground.json' with { type: 'json' }
import { writeExport } from '#main/files/write-export.ts'
import { versionsOf } from '#shared/answers.ts'
import type { ExportTarget } from '#shared/files.ts'
import type { JsonObject } from '#shared/json.ts'
import type { AssistantBlock, UserBlock } from '#shared/neutral.ts'
import type { Answer, ExportFormat, StoredConversation } from '#shared/playground.ts'

type Labels = typeof en.exported

/** Leaves out the endpoint's debug records, and what has meaning only in this store. */
export function conversationJson({ id, title, updated_at, setup: stored, turns }: StoredConversation): JsonObject {
  const { renames_seen: _, ...setup } = stored
  return {
    format: 'modelbay-conversation',
    version: 1,
    id,
    title,
    updated_at,
    setup,
    turns: turns.map(({ text, images, files, answers }) => ({
      text,
      attachments: [...images, ...files],
      answers: answers.map((answer) => ({
        chosen: answer.version ?? 0,
        versions: versionsOf(answer).map(versionJson),
      })),
    })),
  }
}

function versionJson(answer: Answer): JsonObject {
  const { model_name, route_name, api_protocol, tuning, before_edit, status, stop_reason, usage, cost, error } = answer
  const messages =
    answer.arriving.length > 0 ? [...answer.messages, { role: 'assistant', content: answer.arriving }] : answer.messages
  return {
    model_name,
    route_name,
    api_protocol,
    tuning,
    before_edit,
    status,
    messages,
    stop_reason,
    usage,
    cost,
    error,
  }
}

export function conversationMarkdown({ title, setup, turns }: StoredConversation, language = 'en'): string {
  const labels = (language.startsWith('zh') ? zh : en).exported
  const parts = [
    `# ${title}`,
    ...(setup.system.trim() ? [`## ${labels.system}`, withFenceClosed(setup.system)] : []),
    ...turns.flatMap(({ text, images, files, answers }) => [
      `## ${labels.user}`,
      ...[...images, ...files].map(({ name, source }) => `> ${labels.attachment} ${name ?? source.media_type}`),
      withFenceClosed(text),
      ...answers.flatMap((answer) => answerMarkdown(answer, labels)),
    ]),
  ]
  return parts.filter(Boolean).join('\n\n')
}

function answerMarkdown(answer: Answer, labels: Labels): string[] {
  return versionsOf(answer).flatMap(
    ({ model_name, messages, arriving, status, error, before_edit }, index, { length }) => [
      `## ${model_name}${length > 1 ? ` (${index + 1}/${length})` : ''}`,
      before_edit ? `> ${labels.beforeEdit}` : '',
      ...[...messages.flatMap<UserBlock | AssistantBlock>(({ content }) => content), ...arriving]
        .filter(Boolean)
        .map((block) => blockMarkdown(block, labels)),
      status === 'completed' ? '' : `> ${labels.unfinished}${error ? ` (${error.code})` : ''}`,
    ],
  )
}

function blockMarkdown(block: UserBlock | AssistantBlock, labels: Labels): string {
  if (block.type === 'text' || block.type === 'refusal') return withFenceClosed(block.text)
  if (block.type === 'reasoning') return block.text && `${labels.reasoning}\n\n${block.text}`.replaceAll(/^/gm, '> ')
  if (block.type === 'tool_call')
    return `${labels.call} ${block.name}\n\n${fenced(JSON.stringify(block.input, null, 2))}`
  if (block.type !== 'tool_result') return ''
  return `${labels.result}\n\n${fenced(block.content.map((part) => (part.type === 'text' ? part.text : '')).join(''))}`
}

function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2)
  const fence = '`'.repeat(longest + 1)
  return `${fence}\n${text}\n${fence}`
}

/** A reply that stopped inside a code block would turn the rest of the file into code. */
function withFenceClosed(text: string): string {
  let open = ''
  for (const [, fence = '', rest = ''] of text.matchAll(/^(`{3,}|~{3,})([^`\n]*)$/gm)) {
    if (!open) open = fence
    else if (fence.startsWith(open) && !rest.trim()) open = ''
  }
  return open ? `${text}\n${open}` : text
}

interface ExportRequest extends ExportTarget {
  format: ExportFormat
  language?: string
}

export async function exportConversation(
  conversation: StoredConversation,
  request: ExportRequest,
  dataFolder: string,
): Promise<{ path: string }> {
  const { format, language, path } = request
  const text =
    format === 'json'
      ? JSON.stringify(conversationJson(conversation), null, 2)
      : conversationMarkdown(conversation, language)
  // An earlier export may be all that is left of a conversation, so only the very same text is replaced unasked.
  const kind = { start: text.slice(0, 1), isUnedited: (earlier: string) => earlier === `${text}\n` }
  await writeExport(request, kind, `${text}\n`, dataFolder)
  return { path }
}
