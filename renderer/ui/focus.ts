// Restores the focus when its element is removed, but never takes it from where the user has since put it.

const POPUPS = '[aria-modal], [role=menu]'
const TEXT_FIELDS = 'textarea, input:not([type=checkbox])'
const CONTROLS = ':is(a[href], button, input, select, textarea, summary):not([aria-disabled=true], [tabindex="-1"])'

interface Surroundings {
  /** Nearest first, so a row's next and previous rows come before the rest of its page. */
  neighbours: Element[]
  /** Its dialog, menu or page. */
  container: Element | null
}

/** Noted when an element takes the focus, since a removed one no longer knows where it stood. */
const SURROUNDINGS = new WeakMap<Element, Surroundings>()

export function isTyping(): boolean {
  return document.activeElement?.matches('input, textarea') ?? false
}

/** Radix reports a closed dialog or menu a moment later. A focus that was lost goes back to what opened it. */
export function returnFocus(closed: Event, openers: (Element | null)[]): void {
  closed.preventDefault()
  recoverFocus(openers.filter((opener) => opener !== null))
}

/** Hands the focus on whenever the element that holds it is removed, for as long as the page lives. */
export function keepFocusAfterRemovals(): void {
  let focused: Element | undefined
  addEventListener('focusin', ({ target }) => {
    if (target instanceof Element) SURROUNDINGS.set((focused = target), surroundingsOf(target))
  })
  new MutationObserver(() => {
    if (!focused || focused.isConnected) return
    const removed = focused
    focused = undefined
    const container = SURROUNDINGS.get(removed)?.container
    const closedWithPopup = container?.matches(POPUPS) && !container.isConnected
    if (!closedWithPopup) recoverFocus([removed])
  }).observe(document.body, { childList: true, subtree: true })
}

function surroundingsOf(element: Element): Surroundings {
  const container = element.closest(`${POPUPS}, main`)
  // Whoever is typing may type on, and a space would press a neighbouring button.
  if (element.matches(TEXT_FIELDS)) return { neighbours: [], container }
  const neighbours: (Element | null)[] = []
  // A dialog's own children are left out, or each new step would begin on its Close button.
  for (let node = element; node !== container && node.parentElement?.matches(POPUPS) === false;) {
    neighbours.push(node.nextElementSibling, node.previousElementSibling)
    node = node.parentElement
    if (node !== container) neighbours.push(node)
  }
  return { neighbours: neighbours.filter((neighbour) => neighbour !== null), container }
}

function recoverFocus(former: Element[]): void {
  for (const place of placesFor(former)) {
    if (document.activeElement !== document.body) return
    // An element that is removed or hidden ignores this.
    if (place instanceof HTMLElement) place.focus({ preventScroll: true })
  }
}

/** Best first: the elements themselves, then the controls around them, then what held them. */
function* placesFor(former: Element[]): Generator<Element | null> {
  yield* former
  for (const { neighbours, container } of former.flatMap((element) => SURROUNDINGS.get(element) ?? [])) {
    for (const neighbour of neighbours) {
      yield* neighbour.matches(CONTROLS) ? [neighbour] : neighbour.querySelectorAll(CONTROLS)
    }
    yield container
  }
  yield document.querySelector('main')
}
