/** A freedesktop.org entry. Its rules escape a path twice: as a quoted argument, then as a value. */
export function autostartEntry(executable: string, flag: string): string {
  const argument = executable.replaceAll(/["`$\\]/g, String.raw`\$&`).replaceAll('%', '%%')
  const value = argument.replaceAll('\\', String.raw`\\`).replaceAll('\n', String.raw`\n`)
  return `[Desktop Entry]\nType=Application\nName=Modelbay\nExec="${value}" ${flag}\n`
}
