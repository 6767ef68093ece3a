import type { Command } from 'commander'
import { parseTimeout } from '../arguments.ts'
import type { Run } from '../session.ts'

export function embedCommand(program: Command, run: Run): void {
  program
    .command('embed <text...>')
    .description('print a vector for each text')
    .requiredOption('-m, --model <name>', 'an embedding model in service')
    .option('--timeout <seconds>', 'how long the endpoint may stay silent', parseTimeout)
    .action((texts: string[], flags: { model: string; timeout?: number }) =>
      run(async ({ app, workspace, output, signal }) => {
        const embedded = await app.client.embed({ workspace, model: { name: flags.model } }, texts, {
          signal,
          timeout_ms: flags.timeout,
        })
        output.result(embedded, () => embedded.embeddings.map((vector) => JSON.stringify(vector)).join('\n'))
      }),
    )
}
