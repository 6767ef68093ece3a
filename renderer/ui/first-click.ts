import type { MouseEvent } from 'react'

/** For a button that takes another's place, where the second half of a double click would undo the first. */
export function isFirstClick({ detail: clicks }: MouseEvent): boolean {
  return clicks <= 1
}
