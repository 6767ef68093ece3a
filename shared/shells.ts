export interface Shell {
  /** One argument, whatever it holds. */
  word: (text: string) => string
  setVariable: (name: string, value: string) => string
  /** Joins the lines of one command. */
  continued: string
  /** Begins a `curl` command that posts this JSON. */
  post: (url: string, json: string) => string[]
  /** Begins a `curl` command that has this JSON on its standard input, where no limit on arguments holds. */
  pipeToCurl: (json: string) => string
  /** A variable's value, between double quotes. */
  readVariable: (name: string) => string
}

/** Needs no quotes in either shell. PowerShell splits an option at a dot, and reads `1kb` as a number. */
const PLAIN = /^(?:[a-z][\w./:=-]*|--?[a-z][a-z-]*)$/i

const bareOr =
  (quote: Shell['word']): Shell['word'] =>
  (text) =>
    PLAIN.test(text) ? text : quote(text)

const posixString = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`

/** PowerShell ends a string at a typographic quote too. */
const powerShellString = (text: string): string => `'${text.replaceAll(/['‘’‚‛]/g, '$&$&')}'`

/** Windows PowerShell pipes only ASCII. */
export function asciiJson(json: string): string {
  return json.replaceAll(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
}

const pipeInPowerShell = (json: string): string => `${powerShellString(asciiJson(json))} |\n  curl.exe`

export const SHELLS = {
  POSIX: {
    word: bareOr(posixString),
    setVariable: (name, value) => `export ${name}=${posixString(value)}`,
    continued: ' \\\n  ',
    post: (url, json) => [`curl ${url}`, `-d ${posixString(json)}`],
    pipeToCurl: (json) => `printf %s ${posixString(json)} |\n  curl`,
    readVariable: (name) => `$${name}`,
  },
  PowerShell: {
    word: bareOr(powerShellString),
    setVariable: (name, value) => `$env:${name} = ${powerShellString(value)}`,
    continued: ' `\n  ',
    // Piped, because Windows PowerShell drops the double quotes in a program's arguments.
    post: (url, json) => [`${pipeInPowerShell(json)} ${url} -d '@-'`],
    pipeToCurl: pipeInPowerShell,
    readVariable: (name) => `$env:${name}`,
  },
} satisfies Record<string, Shell>

export type ShellName = keyof typeof SHELLS
