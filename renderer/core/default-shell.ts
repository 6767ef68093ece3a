import type { ShellName } from '#shared/shells.ts'

/** The shell that commands are written for until the user picks another. */
export const DEFAULT_SHELL: ShellName = navigator.userAgent.includes('Windows') ? 'PowerShell' : 'POSIX'
