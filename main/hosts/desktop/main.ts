import { currentPlatform, extendPlatform } from '#main/hosts/platform.ts'
import { commandIn } from './arguments.ts'
import { askKeychain, resolveProxy } from './electron-services.ts'
import { choosePath } from './choose-path.ts'
import { reportFailedStart } from './failed-start.ts'
import { loginItem } from './login-item.ts'
import { notify } from './notify.ts'
import { runCommand } from './run-command.ts'
import { runWindow } from './run-window.ts'

extendPlatform({ askKeychain, resolveProxy })

// Electron is not ready until this module has been evaluated, so a top-level await would never end.
const command = commandIn(process.argv.slice(1), process.defaultApp)
if (command) {
  void runCommand(command)
} else {
  const platform = { ...currentPlatform(), choosePath, notify, loginItem: loginItem() }
  runWindow(platform).catch((thrown: unknown) => reportFailedStart(platform, thrown))
}
