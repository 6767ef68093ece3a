import { once } from 'node:events'
import type { Command } from 'commander'
import { parsePort } from '../arguments.ts'
import type { Run, Session } from '../session.ts'

export const ANY_PORT = 0

/** Serves the window to a browser until the session is stopped. */
export async function serve({ app, output, signal }: Session, port: number): Promise<void> {
  const { startBrowserHost } = await import('#main/hosts/browser/server.ts')
  const host = await startBrowserHost(app, port)
  output.result(
    { admin_url: host.url, gateway_url: null },
    () => `Open ${host.url}\nAnyone on this computer who has that link can use your models. Ctrl-C stops Modelbay.`,
  )
  if (!signal.aborted) await once(signal, 'abort')
  await host.close()
}

export function serveCommand(program: Command, run: Run): void {
  program
    .command('serve')
    .description('serve the app to a browser on this computer')
    .option('--port <number>', 'the port; 0 is any free one', parsePort, ANY_PORT)
    .action(({ port }: { port: number }) => run((session) => serve(session, port)))
}
