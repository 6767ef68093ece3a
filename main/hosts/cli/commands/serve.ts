import { once } from 'node:events'
import type { Command } from 'commander'
import { parsePort } from '../arguments.ts'
import { describeError } from '../output.ts'
import type { Run, Session } from '../session.ts'

export const ANY_PORT = 0

const PLAIN_HTTP =
  'Warning: the gateway uses plain HTTP. Anyone who can watch that network can read access tokens, prompts and replies.'

interface GatewayFlags {
  gatewayPort?: number
  gatewayHost?: string
}

/** Serves the window to a browser, and the gateway if it is on, until the session is stopped. */
export async function serve(
  { app, output, signal }: Session,
  port: number,
  { gatewayPort, gatewayHost }: GatewayFlags = {},
): Promise<void> {
  if ((gatewayPort ?? gatewayHost) !== undefined) await app.gateway.listenOn(gatewayPort, gatewayHost)
  const { startBrowserHost } = await import('#main/hosts/browser/server.ts')
  const host = await startBrowserHost(app, port)
  try {
    const { url, error, host_url, host_error } = await app.gateway.state()
    if (error) output.remark(`The gateway is not running: ${describeError(error)}`)
    if (host_error) output.remark(`The gateway listens only on 127.0.0.1 for now: ${describeError(host_error)}`)
    if (host_url) output.remark(PLAIN_HTTP)
    output.result({ admin_url: host.url, gateway_url: url, gateway_host_url: host_url ?? undefined }, () =>
      [
        `Open ${host.url}`,
        'Anyone on this computer who has that link can use your models. Ctrl-C stops Modelbay.',
        ...(url ? [`The gateway is at ${url}`] : []),
        ...(host_url ? [`It also listens at ${host_url}`] : []),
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
    .option('--port <number>', 'the port for the app; 0 picks a free one', parsePort, ANY_PORT)
    .option('--gateway-port <number>', 'turn the gateway on for this run, on this port; 0 picks a free one', parsePort)
    .option(
      '--gateway-host <address>',
      'turn the gateway on for this run, also on this IP address, for containers or WSL',
    )
    .action(({ port, ...gateway }: { port: number } & GatewayFlags) => run((session) => serve(session, port, gateway)))
}
