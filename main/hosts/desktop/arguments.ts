/** What launchers, debuggers and the system add for Chromium. */
const CHROMIUM_SWITCH =
  /^(-psn_|--(no-sandbox|no-zygote|headless|inspect(-brk)?|lang|updated|user-data-dir|password-store|use-gl|use-angle|(disable|enable|ozone|remote-debugging|force-device)-[\w-]+)(=|$))/
const COMMAND_FLAG = /^(--help|-h|--version|-V|--protocol-smoke)(=|$)/

/**
 * The command among the executable's arguments, or null if they ask for the window.
 * `namesApp` is for `electron FOLDER …`, where the first word is the app itself.
 */
export function commandIn(args: readonly string[], namesApp: boolean): string[] | null {
  const end = args.includes('--') ? args.indexOf('--') : args.length
  const ours = args.filter((arg, index) => index > end || !CHROMIUM_SWITCH.test(arg))
  const isWord = (arg: string): boolean => !arg.startsWith('-')
  if (namesApp) ours.splice(0, ours.findIndex(isWord) + 1)
  // On Windows, Electron refuses any argument after a URL unless `--` has come first.
  if (ours[0] === '--') ours.shift()
  return ours.some((arg) => isWord(arg) || COMMAND_FLAG.test(arg)) ? ours : null
}
