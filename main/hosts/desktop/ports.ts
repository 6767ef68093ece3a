import { RPCHandler } from '@orpc/server/message-port'
import { ipcMain, type IpcMainEvent } from 'electron'
import { createRouter } from '#main/api/router.ts'
import type { App } from '#main/app.ts'
import { CONNECT_CHANNEL } from '#shared/desktop-bridge.ts'
import { RPC_SERIALIZERS } from '#shared/rpc-serializers.ts'
import { PAGE_URL } from './scheme.ts'

function isOwnPage({ senderFrame }: IpcMainEvent): boolean {
  return senderFrame !== null && senderFrame.parent === null && senderFrame.url.startsWith(PAGE_URL)
}

/** Serves the contract on each port that the preload hands over: one for every load of the page. */
export function acceptPorts(app: App): void {
  const rpc = new RPCHandler(createRouter(app), RPC_SERIALIZERS)
  ipcMain.on(CONNECT_CHANNEL, (event) => {
    const [port] = event.ports
    if (!port) return
    if (!isOwnPage(event)) {
      app.log.warn('Refused a port from a foreign sender')
      return port.close()
    }
    rpc.upgrade(port, { context: {} })
    port.start()
  })
}
