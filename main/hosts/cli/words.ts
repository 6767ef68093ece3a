export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString('en')} ${count === 1 ? noun : plural}`
}

/** A name for a command that may be pasted. One that some shell would read as more than a word is left to the user. */
export function asArgument(name: string): string {
  return /^[\p{L}\p{N}][\p{L}\p{N}_./:-]*$/u.test(name) ? name : 'NAME'
}

export function howToTest(name: string): string {
  return `Next, test it with \`modelbay verify ${asArgument(name)} --activate --enable\`.`
}
