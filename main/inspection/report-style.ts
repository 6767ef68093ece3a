/** The saved page's style sheet, in the window's colours. */
export const STYLE = `
:root { color-scheme: light dark; --line: light-dark(#e5e5ea, #26282f); --muted: light-dark(#5f626e, #9c9fab); --surface: light-dark(#fff, #15161a) }
.ok { --tone: light-dark(#13713d, #56cc8b) }
.fault { --tone: light-dark(#b92525, #ff8a85) }
.unknown, .outdated { --tone: light-dark(#8a5300, #e9b457) }
.unsupported { --tone: var(--muted) }
* { box-sizing: border-box; margin: 0; print-color-adjust: exact }
body { max-width: 64rem; margin: auto; padding: 1.5rem 1rem; overflow-wrap: anywhere; font: 14px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums; background: light-dark(#f6f6f8, #0d0e11); color: light-dark(#1a1b20, #ececf1) }
article { margin-bottom: 1.5rem; padding: 1.5rem; overflow-x: auto; border: 1px solid var(--line); border-radius: 14px; background: var(--surface) }
h1 { font-size: 18px }
h2 { font-size: 22px; line-height: 1.3; color: var(--tone) }
h3 { margin-bottom: .5rem; font-size: 14px }
small, footer, summary, li { display: block; font-size: 12px; color: var(--muted) }
footer { text-align: center }
.mark { display: inline-grid; place-items: center; width: 16px; height: 16px; border-radius: 50%; vertical-align: 1px; font: 700 10px/1 system-ui, sans-serif; background: var(--tone); color: var(--surface) }
.headline, .outdated { display: flex; gap: 1rem; align-items: center; margin: 1rem 0; padding: 1rem 1.25rem; border-radius: 12px; background: color-mix(in srgb, var(--tone) 7%, transparent) }
.headline > .mark { flex: none; width: 44px; height: 44px; font-size: 22px }
.panels { display: flex; flex-wrap: wrap; gap: 1rem; margin-bottom: 1rem }
section { flex: 1 1 15rem; padding: 1rem; border: 1px solid var(--line); border-radius: 12px }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .375rem 1rem }
dt { color: var(--muted) }
dd { text-align: right }
.recall { display: grid; grid-template-columns: max-content 1fr max-content; gap: 3px 8px; margin-bottom: .5rem; font-size: 12px; text-align: right }
.markers { display: flex; gap: 2px; justify-content: space-between }
.markers i { flex: 1; border-radius: 3px }
.recalled { background: light-dark(#4f55d6, #585edd) }
.lost { border: 1px dashed var(--muted) }
table { width: 100%; min-width: 34rem; border-collapse: collapse; table-layout: fixed }
th, td { padding: .625rem .5rem; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; font-weight: 400 }
.findings th, .group th { font-size: 12px; font-weight: 600; color: var(--muted) }
.findings th:first-child { width: 62% }
.findings td:first-child { padding-left: 1.75rem }
.findings td > .mark { margin-left: -1.25rem }
.group th { padding-top: 1.25rem }
.verdict { margin-left: .25rem; font-size: 12px; color: var(--tone) }
.fault .measured { font-weight: 600; color: var(--tone) }
summary { display: list-item; cursor: pointer }
ul { margin-top: .25rem; padding-left: .75rem; border-left: 2px solid var(--line) }
`
