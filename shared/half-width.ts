/** A typed number, trimmed and in ASCII. Only full-width forms are converted, since NFKC would also read `10³` as 103. */
export function halfWidth(text: string): string {
  return text.replaceAll(/[！-～]/g, (form) => form.normalize('NFKC')).trim()
}
