import { type Command, Option } from 'commander'
import type { ConversationKey } from '#main/store/tables/conversations.ts'
import { invalidInput } from '#shared/errors.ts'
import { localMinute } from '#shared/local-time.ts'
import { EXPORT_FORMATS, type ExportFormat } from '#shared/playground.ts'
import { parseCount } from '../arguments.ts'
import type { Run, Session } from '../session.ts'
import { table } from '../table.ts'

const SHORT_ID_LENGTH = 8
const LISTED = 50

export function conversationCommands(program: Command, run: Run): void {
  const conversation = program
    .command('conversation')
    .description("find, read and export the playground's conversations")
  const limit = new Option('--limit <n>', 'how many to show').argParser(parseCount).default(LISTED)

  conversation
    .command('list')
    .description('list conversations, the newest first')
    .addOption(limit)
    .action((flags: { limit: number }) => run((session) => search(session, '', flags.limit)))

  conversation
    .command('search <words...>')
    .description('list conversations whose title or text contains all the words')
    .addOption(limit)
    .action((words: string[], flags: { limit: number }) =>
      run((session) => search(session, words.join(' '), flags.limit)),
    )

  conversation
    .command('show <id>')
    .description('print a conversation as Markdown; the start of its id is enough')
    .action((id: string) =>
      run(async (session) => {
        const { conversationJson, conversationMarkdown } = await import('#main/playground/export.ts')
        const whole = await session.app.playground.read(await keyOf(session, id))
        session.output.result(conversationJson(whole), () => conversationMarkdown(whole))
      }),
    )

  conversation
    .command('export <id> <file>')
    .description('save a conversation as Markdown, or as JSON with its attachments')
    .addOption(
      new Option('--format <format>', 'the file format (default: json for a .json file, otherwise markdown)').choices(
        EXPORT_FORMATS,
      ),
    )
    .option('--force', 'overwrite an existing file')
    .action((id: string, path: string, flags: { format?: ExportFormat; force?: boolean }) =>
      run(async (session) => {
        const { exportConversation } = await import('#main/playground/export.ts')
        const { format = /\.json$/i.test(path) ? 'json' : 'markdown', force } = flags
        const whole = await session.app.playground.read(await keyOf(session, id))
        await exportConversation(whole, { path, format, force }, session.platform.home)
        session.output.result({ path, format }, () => `Saved "${whole.title}" in ${path}.`)
      }),
    )

  conversation
    .command('rename <id> <title>')
    .description('rename a conversation')
    .action((id: string, title: string) =>
      run(async (session) => {
        const key = await keyOf(session, id)
        await session.app.playground.rename(key, title)
        session.output.result({ id: key.id }, () => 'The conversation is renamed.')
      }),
    )

  conversation
    .command('remove <id>')
    .description('delete a conversation with its messages and attachments')
    .action((id: string) =>
      run(async (session) => {
        const key = await keyOf(session, id)
        await session.app.playground.remove(key)
        session.output.result({ id: key.id }, () => 'The conversation is deleted.')
      }),
    )
}

async function search({ app, workspace, output }: Session, query: string, limit: number): Promise<void> {
  const found = await app.playground.search({ workspace, query, limit })
  const rows = found.conversations.map(({ id, updated_at, title, excerpt }) => [
    id.slice(0, SHORT_ID_LENGTH),
    localMinute(updated_at),
    title ?? '',
    excerpt ?? '',
  ])
  output.result(found, () => {
    if (found.total === 0) return query ? 'No conversation contains those words.' : 'There are no conversations yet.'
    const more = found.total > rows.length ? `\nShowing ${rows.length} of ${found.total}. Raise --limit for more.` : ''
    return table([['ID', 'UPDATED', 'TITLE', query && 'TEXT'], ...rows]) + more
  })
}

async function keyOf({ app, workspace }: Session, start: string): Promise<ConversationKey> {
  const [found, other] = (await app.playground.list(workspace)).filter(({ id }) => start && id.startsWith(start))
  if (!found || other) throw invalidInput('id', other ? 'conversation_ambiguous' : 'conversation_unknown')
  return { workspace, id: found.id }
}
