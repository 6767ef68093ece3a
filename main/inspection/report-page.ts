// One page that stands alone, to send to a seller: it has no script and loads nothing.
import type { Verdict } from '#shared/inspection.ts'
import type { Report, ReportCard } from '#shared/report-card.ts'
import type { Figure, Headline, ReportWording, Value, WordedFinding } from '#shared/report-wording.ts'
import { joinSentences } from '#shared/sentences.ts'
import { STYLE } from './report-style.ts'

/** Marks the file as our own page, which a later export may replace. */
export const PAGE_START = '<!doctype html>\n<!-- Modelbay report card -->\n'

const MARKS: Record<Verdict, string> = { ok: '✓', fault: '✕', unsupported: '–', unknown: '?' }

/** A path or a query, in a URL or alone. An endpoint's errors often repeat them, and some hold a secret. */
const PATH = /(?<=\/\/[^\s/?]+|^|[\s“"'`(=]|:(?!\/\/))\/[^\s”"']+|\?\w+=[^\s”"']*/g

interface Html {
  markup: string
}
type Content = Html | string | null | undefined | false | Content[]

/** Whatever is not itself made by this tag is escaped. */
function html(parts: TemplateStringsArray, ...contents: Content[]): Html {
  return { markup: String.raw({ raw: parts }, ...contents.map(markupOf)) }
}

function markupOf(content: Content): string {
  if (Array.isArray(content)) return content.map(markupOf).join('')
  if (typeof content === 'string') return content.replaceAll(/[&<>"']/g, (letter) => `&#${letter.charCodeAt(0)};`)
  return content ? content.markup : ''
}

const withoutPaths = (text: string): string => text.replaceAll(PATH, '/…')

const mark = (verdict: Verdict): Html => html`<i class="mark ${verdict}" aria-hidden="true">${MARKS[verdict]}</i>`

function headline({ verdict, title, lines }: Headline, tally?: string): Html {
  return html`<div class="headline ${verdict}">
    ${mark(verdict)}
    <div>
      <h2>${title}</h2>
      <p>${joinSentences(...lines)}</p>
      <small>${tally}</small>
    </div>
  </div>`
}

function value({ verdict, text, note }: Value): Html {
  return html`${verdict && mark(verdict)} ${withoutPaths(text)}${note && html`<small>${withoutPaths(note)}</small>`}`
}

function figures(title: string, all: Figure[]): Html {
  const rows = all.map(
    (figure) =>
      html`<dt>${figure.label}</dt>
        <dd>${value(figure)}</dd>`,
  )
  return html`<section>
    <h3>${title}</h3>
    <dl>${rows}</dl>
  </section>`
}

function recall(card: ReportCard, words: ReportWording): Content {
  const rows = words.recall(card).map(({ tokens, recalled, outcome }) => {
    const cells = recalled?.map((isRecalled) => html`<i class="${isRecalled ? 'recalled' : 'lost'}"></i>`)
    return html`<span>${tokens}</span><span class="markers">${cells}</span><span>${outcome}</span>`
  })
  if (rows.length === 0) return null
  return html`<section>
    <h3>${words.say('recall')}</h3>
    <div class="recall">
      ${rows}<span></span>
      <span class="markers"><span>${words.say('start')}</span><span>${words.say('end')}</span></span>
    </div>
    <small>${words.say('recallText')} ■ ${words.say('recalled')} □ ${words.say('lost')}</small>
  </section>`
}

function finding(one: WordedFinding, words: ReportWording): Html {
  const { verdict, title, sentence, claimed, measured, evidence, earlier } = one
  const lines = evidence.map((line) => html`<li>${withoutPaths(line)}</li>`)
  const folded = html`<details ${verdict === 'fault' && 'open'}>
    <summary>${words.say('evidence')}</summary>
    <ul>
      ${lines}
    </ul>
  </details>`
  return html`<tr class="${verdict}">
    <td>
      ${mark(verdict)} <b>${title}</b> <span class="verdict">${words.say(verdict)}</span>
      <p>${withoutPaths(sentence)}</p>
      <small>${earlier}</small>${lines.length > 0 && folded}
    </td>
    <td>${withoutPaths(claimed ?? '—')}</td>
    <td class="measured">${withoutPaths(measured ?? '—')}</td>
  </tr>`
}

function article({ model, card }: Report, words: ReportWording): Content {
  if (!card) return null
  const { latest } = card
  const about = [words.endpoint(latest), words.moment(latest.inspected_at), words.spent(latest)]
  return html`<article>
    <h1>${model.name}</h1>
    <small>${about.join(' · ')}${latest.is_stopped && ` · ${words.say('stopped')}`}</small>
    ${!latest.is_current && html`<p class="outdated">${words.say('outdatedText')}</p>`}
    ${headline(words.headline(card), words.tally(card))}
    <div class="panels">
      ${recall(card, words)} ${figures(words.say('speedAndPrice'), words.speedAndPrice({ model, card }))}
      ${figures(words.say('agents'), words.agents(card))}
    </div>
    <table class="findings">
      <tr>
        ${(['findings', 'claimed', 'measured'] as const).map((key) => html`<th>${words.say(key)}</th>`)}
      </tr>
      ${words.findings(card).map((one) => finding(one, words))}
    </table>
  </article>`
}

function comparison(reports: Report[], words: ReportWording): Html {
  const heads = reports.map(
    ({ model, card }) => html`<th><b>${model.name}</b><br />${value(words.standing(card))}</th>`,
  )
  // Each sentence is on its model's card below, so only a fault's is repeated here.
  const cell = (one: Value): Html =>
    html`<td>${value(one.verdict && one.verdict !== 'fault' ? { ...one, note: '' } : one)}</td>`
  const groups = words.comparison(reports).map(({ title, rows }) => [
    html`<tr class="group">
      <th colspan="${String(reports.length + 1)}">${title}</th>
    </tr>`,
    rows.map(
      ({ label, values }) =>
        html`<tr>
          <th scope="row">${label}</th>
          ${values.map(cell)}
        </tr>`,
    ),
  ])
  return html`<article>
    <h1>${words.say('comparison')}</h1>
    ${headline(words.advice(reports))}
    <table class="comparison">
      <tr>
        <td></td>
        ${heads}
      </tr>
      ${groups}
    </table>
  </article>`
}

export function reportPage(reports: Report[], words: ReportWording): string {
  const names = reports.map(({ model }) => model.name).join(', ')
  const style = { markup: `<style>${STYLE}</style>` }
  const page = html`<html lang="${words.language}">
    <head>
      <meta charset="utf-8" />
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'" />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <title>${words.say('title')} · ${names}</title>
      ${style}
    </head>
    <body>
      <main>${reports.length > 1 && comparison(reports, words)}${reports.map((one) => article(one, words))}</main>
      <footer>${words.say('caution')}<br />${words.say('madeBy')}</footer>
    </body>
  </html>`
  return `${PAGE_START}${page.markup}\n`
}
