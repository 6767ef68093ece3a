import type { Command } from 'commander'
import { parseCount } from '../arguments.ts'
import { readLines } from '../read-lines.ts'
import type { Run } from '../session.ts'
import { testMany } from '../test-many.ts'

/** Define it after the other `key` commands, whose group it joins. */
export function replaceKeyCommand(program: Command, run: Run): void {
  program.commands
    .find((command) => command.name() === 'key')
    ?.command('replace')
    .argument('<name>')
    .argument('<position>', "the key's place in the pool, from 1", parseCount)
    .description('test a new key from standard input and, where it passes, put it in place without an outage')
    .option('--shared', 'also in every other model that holds the old key')
    .action((name: string, position: number, flags: { shared?: true }) =>
      run(async (session) => {
        const { app, workspace, output, signal } = session
        const model = await app.models.get(workspace, { name })
        const sharing =
          (await app.fleet.sharedKeys(workspace, { id: model.id })).find((shared) => shared.position === position)
            ?.models ?? []
        const [key = ''] = await readLines('New API key', signal)
        const holders = [{ id: model.id, position }, ...(flags.shared ? sharing : [])]
        const tests = holders.map(async (holder) => ({
          model: await app.models.get(workspace, { id: holder.id }),
          edit: { replace_key: { position: holder.position, key } },
        }))
        if (!flags.shared && sharing.length > 0)
          output.remark(`Add --shared to replace it in these too: ${sharing.map((other) => other.name).join(', ')}`)
        return testMany(session, await Promise.all(tests), {})
      }),
    )
}
