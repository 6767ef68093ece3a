import { type ReactNode, useRef, useState } from 'react'

export interface Selection {
  /** Every chosen id, in sight or not. */
  ids: ReadonlySet<string>
  /** Those that the filter lets through, in order. */
  listed: string[]
  /** With `range`, everything from the last one toggled to this one. */
  toggle: (id: string, range: boolean) => void
  /** Selects them all, or if they all are, none of them. */
  toggleAll: (ids: string[]) => void
  clear: () => void
}

export function useSelection(listed: string[]): Selection {
  const [ids, setIds] = useState<ReadonlySet<string>>(new Set())
  const anchor = useRef('')
  function set(some: string[], on: boolean): void {
    const next = new Set(ids)
    for (const id of some) next[on ? 'add' : 'delete'](id)
    setIds(next)
  }
  return {
    ids,
    listed,
    toggle(id, range) {
      const [from, to] = [listed.indexOf(anchor.current), listed.indexOf(id)]
      set(range && from >= 0 ? listed.slice(Math.min(from, to), Math.max(from, to) + 1) : [id], !ids.has(id))
      anchor.current = id
    },
    toggleAll: (some) => set(some, !some.every((id) => ids.has(id))),
    clear: () => setIds(new Set()),
  }
}

interface SelectBoxProps {
  selection: Selection
  id?: string
  ids?: string[]
}

/** The box of one item, of several, or with neither, of all that are listed. It belongs inside a label. */
export function SelectBox({ selection, id, ids = id ? [id] : selection.listed }: SelectBoxProps): ReactNode {
  const count = ids.filter((one) => selection.ids.has(one)).length
  return (
    <input
      type="checkbox"
      className="size-3.5 shrink-0"
      checked={count > 0 && count === ids.length}
      ref={(box) => {
        if (box) box.indeterminate = count > 0 && count < ids.length
      }}
      // The click that a key makes does not carry Shift in every browser.
      onKeyDown={(event) => {
        if (id === undefined || event.key !== ' ' || !event.shiftKey) return
        event.preventDefault()
        selection.toggle(id, true)
      }}
      onKeyUp={(event) => event.shiftKey && id !== undefined && event.preventDefault()}
      onChange={({ nativeEvent }) => {
        if (id === undefined) selection.toggleAll(ids)
        else selection.toggle(id, nativeEvent instanceof MouseEvent && nativeEvent.shiftKey)
      }}
    />
  )
}

export function SelectCell({ label, ...box }: SelectBoxProps & { label: string }): ReactNode {
  return (
    <label className="relative flex h-8 items-center pl-5 select-none">
      <SelectBox {...box} />
      <span className="sr-only">{label}</span>
    </label>
  )
}
