import { once } from 'node:events'
import type { Command } from 'commander'
import { parsePort } from '../arguments.ts'
import { describeError } from '../output.ts'
import type { Run, Session } from '../session.ts'

export const ANY_PORT = 0

/** Serves the window to a browser, and the gateway if it is on, until the session is stopped. */
export async function serve({ app, output, signal }: Session, port: number, gatewayPort?: number): Promise<void> {
  if (gatewayPort !== undefined) await app.gateway.listenOn(gatewayPort)
  const { startBrowserHost } = await import('#main/hosts/browser/server.ts')
  const host = await startBrowserHost(app, port)
  try {
    const { url, error } = await app.gateway.state()
    if (error) output.remark(`The gateway is not running: ${describeError(error)}`)
    output.result({ admin_url: host.url, gateway_url: url }, () =>
      [
        `Open ${host.url}`,
        'Anyone on this computer who has that link can use your models. Ctrl-C stops Modelbay.',
        ...(url ? [`The gateway is at ${url}`] : []),
      ].join('\n'),
    )
    if (!signal.aborted) await once(signal, 'abort')
  } finally {
    await host.close()
  }
}

export function serveCommand(program: Command, run: Run): void {
  program
    .command('serve')
    .description('serve the app to a browser on this computer')
    .option('--port <number>', 'the port; 0 is any free one', parsePort, ANY_PORT)
    .option('--gateway-port <number>', 'turn the gateway on for this run, on this port; 0 is any free one', parsePort)
    .action(({ port, gatewayPort }: { port: number; gatewayPort?: number }) =>
      run((session) => serve(session, port, gatewayPort)),
    )
}
