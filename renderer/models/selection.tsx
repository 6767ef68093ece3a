import { type ReactNode, useRef, useState } from 'react'

export interface Selection {
  /** Every chosen id, in sight or not. */
  ids: ReadonlySet<string>
  /** Of the listed ids. */
  extent: 'none' | 'some' | 'all'
  /** With `range`, everything from the last one toggled to this one. */
  toggle: (id: string, range: boolean) => void
  toggleAll: () => void
  clear: () => void
}

export function useSelection(listed: string[]): Selection {
  const [ids, setIds] = useState<ReadonlySet<string>>(new Set())
  const anchor = useRef('')
  const count = listed.filter((id) => ids.has(id)).length
  function set(some: string[], on: boolean): void {
    const next = new Set(ids)
    for (const id of some) next[on ? 'add' : 'delete'](id)
    setIds(next)
  }
  return {
    ids,
    extent: count === 0 ? 'none' : count < listed.length ? 'some' : 'all',
    toggle(id, range) {
      const [from, to] = [listed.indexOf(anchor.current), listed.indexOf(id)]
      set(range && from >= 0 ? listed.slice(Math.min(from, to), Math.max(from, to) + 1) : [id], !ids.has(id))
      anchor.current = id
    },
    toggleAll: () => set(listed, count < listed.length),
    clear: () => setIds(new Set()),
  }
}

/** The box of one item, or without an id, of all that are listed. It belongs inside a label. */
export function SelectBox({ selection, id }: { selection: Selection; id?: string }): ReactNode {
  return (
    <input
      type="checkbox"
      className="size-3.5 shrink-0"
      checked={id === undefined ? selection.extent === 'all' : selection.ids.has(id)}
      ref={(box) => {
        if (box) box.indeterminate = id === undefined && selection.extent === 'some'
      }}
      // The click that a key makes does not carry Shift in every browser.
      onKeyDown={(event) => {
        if (id === undefined || event.key !== ' ' || !event.shiftKey) return
        event.preventDefault()
        selection.toggle(id, true)
      }}
      onKeyUp={(event) => event.shiftKey && id !== undefined && event.preventDefault()}
      onChange={({ nativeEvent }) => {
        if (id === undefined) selection.toggleAll()
        else selection.toggle(id, nativeEvent instanceof MouseEvent && nativeEvent.shiftKey)
      }}
    />
  )
}

export function SelectCell({ label, ...box }: { selection: Selection; id?: string; label: string }): ReactNode {
  return (
    <label className="relative flex h-8 items-center pl-5 select-none">
      <SelectBox {...box} />
      <span className="sr-only">{label}</span>
    </label>
  )
}
