// Makes a double click, Enter pressed twice and a held key count once, on every screen. It listens ahead of React,
// because a button is drawn as busy a moment late, and the second press may land on whatever has replaced it.
import type { Mutation } from '@tanstack/react-query'
import { queryClient } from './queries.ts'

/** Key events have no click count, so two presses within the usual double-click time count as one. */
const DOUBLE_PRESS_MS = 500

/** Column headers are left out, since quick clicks are how one steps through their orders. */
const CONTROLS = 'button:not(th button), a, label, [type=checkbox], [role^=menuitem], [role=option]'

const mutations = queryClient.getMutationCache()

const controlOf = ({ target }: Event): Element | null => (target instanceof Element ? target.closest(CONTROLS) : null)

function listen<Type extends keyof WindowEventMap>(
  types: Type[],
  listener: (event: WindowEventMap[Type]) => void,
): void {
  for (const type of types) addEventListener(type, listener, { capture: true })
}

function ignore(event: Event): void {
  event.preventDefault()
  event.stopImmediatePropagation()
}

function onMutation(listener: (mutation: Pick<Mutation, 'state'>) => void): void {
  mutations.subscribe((event) => event.type === 'added' && listener(event.mutation))
}

/** A second click gets through only to the text that took the first, where it selects a word. */
function ignoreSecondClicks(): void {
  let firstTarget: EventTarget | null = null
  listen(['mousedown', 'mouseup', 'click'], (event) => {
    if (event.detail === 1) firstTarget = event.target
    else if (event.detail > 1 && (controlOf(event) || event.target !== firstTarget)) ignore(event)
  })
}

/** A second press is ignored only if the first sent something, so Enter, Enter still opens a menu and chooses. */
function ignoreSecondKeyPresses(): void {
  let last: { key: string; at: number; hasSent: boolean } | undefined
  onMutation(() => last && (last.hasSent = true))
  listen(['keydown'], (event) => {
    const { key, repeat, target, timeStamp: at } = event
    const onControl = controlOf(event) !== null
    const activates = key === 'Enter' || (key === ' ' && onControl)
    const isHeld = repeat && !(target instanceof HTMLTextAreaElement)
    const isSecond = last?.hasSent && last.key === key && (repeat || at - last.at < DOUBLE_PRESS_MS)
    if (activates && (isHeld || isSecond)) ignore(event)
    else last = { key, at, hasSent: false }
  })
  listen(['pointerdown', 'input', 'focusin'], (event) => {
    if (showsIntent(event)) last = undefined
  })
}

/** Whether the user has done something between two presses, other than by a key. */
function showsIntent(event: Event): boolean {
  // A screen reader moves the focus from one element to another. After a removal, the focus comes from nowhere.
  if (event instanceof FocusEvent) return event.relatedTarget !== null
  // The input that Space makes on a checkbox is neither of these.
  return event instanceof PointerEvent || event instanceof InputEvent
}

/** Ignores clicks on a control while its mutation is pending, unless its label has changed, as from Send to Stop. */
function ignoreBusyControls(): void {
  const labelOf = (control: Element): string => control.ariaLabel ?? control.textContent
  const sent = new WeakMap<Element, { label: string; mutation: Pick<Mutation, 'state'> }>()
  let clicked: { control: Element; label: string } | undefined
  onMutation((mutation) => clicked && sent.set(clicked.control, { label: clicked.label, mutation }))
  // Enter in a field arrives here too, as a click on its form's submit button.
  listen(['click'], (event) => {
    const control = controlOf(event)
    if (!control) return
    const label = labelOf(control)
    const earlier = sent.get(control)
    if (earlier?.label === label && earlier.mutation.state.status === 'pending') return ignore(event)
    clicked = { control, label }
    // A form may validate asynchronously before it sends, so the click is remembered until the next task.
    setTimeout(() => (clicked = undefined))
  })
}

export function ignoreRepeatedInput(): void {
  ignoreSecondClicks()
  ignoreSecondKeyPresses()
  ignoreBusyControls()
}
