export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString('en')} ${count === 1 ? noun : plural}`
}

/** A name as it appears in a suggested command. One that a shell would need quoted becomes the placeholder NAME. */
export function asArgument(name: string): string {
  return /^[\p{L}\p{N}][\p{L}\p{N}_./:-]*$/u.test(name) ? name : 'NAME'
}

export function howToTest(name: string): string {
  return `Next, test it with \`modelbay verify ${asArgument(name)} --activate --enable\`.`
}
