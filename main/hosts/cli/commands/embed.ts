import type { Command } from 'commander'
import type { RequestRecord } from '#shared/activity.ts'
import { parseTimeout } from '../arguments.ts'
import { costFields } from '../cost-fields.ts'
import type { Run } from '../session.ts'

export function embedCommand(program: Command, run: Run): void {
  program
    .command('embed <text...>')
    .description('print an embedding vector for each text')
    .requiredOption('-m, --model <name>', 'an embedding model in service')
    .option('--timeout <seconds>', 'give up when the endpoint sends nothing for this long', parseTimeout)
    .action((texts: string[], flags: { model: string; timeout?: number }) =>
      run(async ({ app, workspace, output, signal }) => {
        const requests: RequestRecord[] = []
        const onRequest = (request: RequestRecord): void => void requests.push(request)
        const target = { workspace, model: { name: flags.model }, onRequest }
        const embedded = await app.client.embed(target, texts, { signal, timeout_ms: flags.timeout })
        output.result({ ...embedded, ...costFields(requests) }, () =>
          embedded.embeddings.map((vector) => JSON.stringify(vector)).join('\n'),
        )
      }),
    )
}
