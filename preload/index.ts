import { contextBridge, ipcRenderer } from 'electron'
import { BRIDGE_NAME, CONNECT_CHANNEL, type DesktopBridge } from '#shared/desktop-bridge.ts'

const { port1: pagePort, port2: corePort } = new MessageChannel()

const bridge: DesktopBridge = {
  postMessage: (data) => pagePort.postMessage(data),
  on(type, listener) {
    pagePort.addEventListener(type, (event) => listener({ data: 'data' in event ? event.data : undefined }))
    pagePort.start()
  },
}

ipcRenderer.postMessage(CONNECT_CHANNEL, null, [corePort])
contextBridge.exposeInMainWorld(BRIDGE_NAME, bridge)
