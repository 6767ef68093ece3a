// A token's maps send the model names that an app asks for to the models that the user chose.
import { z } from 'zod'

export const nameMapSchema = z.object({
  /** A name in which `*` stands for any text. Case does not matter. */
  pattern: z.string(),
  /** A model, a route, or a role's name such as `default:fast`. */
  target: z.string(),
})

export type NameMap = z.infer<typeof nameMapSchema>

/** No regular expression, so that no pattern and no name can take long. */
export function matcherOf(pattern: string): (name: string) => boolean {
  const [first = '', ...middle] = fold(pattern).split('*')
  const last = middle.pop()
  if (last === undefined) return (name) => fold(name) === first
  return (asked) => {
    const name = fold(asked)
    if (!name.startsWith(first)) return false
    let end = first.length
    for (const part of middle) {
      const at = name.indexOf(part, end)
      if (at < 0) return false
      end = at + part.length
    }
    return name.length - last.length >= end && name.endsWith(last)
  }
}

function fold(text: string): string {
  return text.normalize().toLowerCase()
}
