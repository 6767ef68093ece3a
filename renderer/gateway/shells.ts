export interface Shell {
  /** One argument, whatever it holds. */
  word: (text: string) => string
  setVariable: (name: string, value: string) => string
  /** Joins the lines of one command. */
  continued: string
  /** Begins a `curl` command that posts this JSON. */
  post: (url: string, json: string) => string[]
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
function asciiJson(json: string): string {
  return json.replaceAll(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
}

export const SHELLS = {
  POSIX: {
    word: bareOr(posixString),
    setVariable: (name, value) => `export ${name}=${posixString(value)}`,
    continued: ' \\\n  ',
    post: (url, json) => [`curl ${url}`, `-d ${posixString(json)}`],
  },
  PowerShell: {
    word: bareOr(powerShellString),
    setVariable: (name, value) => `$env:${name} = ${powerShellString(value)}`,
    continued: ' `\n  ',
    // Piped, because Windows PowerShell drops the double quotes in a program's arguments.
    post: (url, json) => [`${powerShellString(asciiJson(json))} |\n  curl.exe ${url} -d '@-'`],
  },
} satisfies Record<string, Shell>
