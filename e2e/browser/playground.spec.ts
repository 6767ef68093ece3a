import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import type { Locator, Page } from '@playwright/test'
import { GREETING, type Scripted } from '#e2e/support/contract-server/index.ts'
import { expect, test as base } from '#e2e/support/window/fixture.ts'
import { button, expectAccessible, field, sendMessage } from '#e2e/support/window/steps.ts'
import { TITLE_TASK } from '#main/playground/title.ts'
import { ExactNumber } from '#shared/json.ts'

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='
const TITLE = 'A fitting title'

interface Chat {
  /** Queues replies, which the background call for a title does not use up. */
  script: (...replies: Scripted[]) => void
  /** The body of each request but those for titles. */
  sent: () => string[]
}

const test = base.extend<{ chat: Chat }>({
  async chat({ ui, server, seed }, provide) {
    await seed.model('first')
    await seed.model('second one', { protocol: 'anthropic_messages' })
    server.clear()
    const queue: Scripted[] = []
    server.respond(({ body }) =>
      JSON.stringify(body).includes(TITLE_TASK) ? { answer: { text: TITLE } } : queue.shift(),
    )
    await seed.open('playground')
    await expect(field(ui, 'Model').locator('option')).toHaveText([/^first · .*Chat/, /^second one · .*Messages/])
    await provide({
      script: (...replies) => void queue.push(...replies),
      sent: () => server.requests.map(({ body }) => JSON.stringify(body)).filter((body) => !body.includes(TITLE_TASK)),
    })
  },
})

const answer = (ui: Page, name = 'first'): Locator => ui.getByRole('article', { name }).last()
const attach = (ui: Page, buffer: Buffer) =>
  ui.locator('input[type=file]').setInputFiles({ name: 'a.png', mimeType: 'image/png', buffer })

test('streams Markdown with folded reasoning, and keeps the reply and the draft over a reload', async ({
  ui,
  chat,
}) => {
  await expectAccessible(ui)
  const { promise: wait, resolve } = Promise.withResolvers<void>()
  const text = ['# Plan\n\n**Bold** start', '\n\n| a | b |\n|-|-|\n| 1 | 2 |\n\n- [x] done\n\n```js\nlet a\n```']
  chat.script({ answer: { reasoning: 'Let me think.', text }, after: 'start', wait })
  await sendMessage(ui, 'Hello')
  await expect(answer(ui).locator('strong')).toHaveText('Bold')
  await field(ui, 'Message').fill('Unsent')
  await expect(ui.getByText('Let me think.')).toBeHidden()
  await answer(ui).getByText('Reasoning').click()
  await expect(ui.getByText('Let me think.')).toBeVisible()

  await ui.reload()
  await expect(answer(ui)).toContainText(/Bold start.*Replying/s)
  await expect(field(ui, 'Message')).toHaveValue('Unsent')
  resolve()
  await expect(answer(ui).getByRole('cell')).toHaveText(['1', '2'])
  await expect(answer(ui).getByRole('code')).toHaveText('let a')
  await expect(answer(ui).locator('.hljs-keyword')).toHaveText('let')
  await expect(answer(ui)).toContainText('Complete')
  expect(chat.sent()).toHaveLength(1)
  await expectAccessible(ui)
})

test("a model's HTML, script links and images stay text", async ({ ui, server, chat }) => {
  const html = '<img src=x onerror="alert(1)"><script>alert(2)</script>'
  const text = `${html}\n\n[run](javascript:alert(3)) [move](#/settings) ![spy](${server.origin}/spy.png)\n\n${'>'.repeat(9000)}`
  chat.script({ answer: { text: [text.replace('\n\n>', `\n\n\`\`\`\n\`\`\`\n>`)] } })
  await sendMessage(ui, '<b>Hello</b>')
  await expect(answer(ui)).toContainText(html)
  await expect(ui.getByRole('main').locator('img, script, b')).toHaveCount(0)
  await expect(answer(ui).locator('a')).toHaveText(['[Image not loaded: spy]'])
  expect(server.requests.map(({ path }) => path)).not.toContain('/spy.png')
})

test('a refused image keeps the draft, and good ones are sent', async ({ ui, server, chat }) => {
  for (let n = 1; n <= 7; n++) {
    await attach(ui, Buffer.from(PIXEL, 'base64'))
    await expect(button(ui, `Remove image ${n}`)).toBeVisible()
  }
  await sendMessage(ui, 'What is this?')
  await expect(ui.getByRole('alert')).toContainText('too many images')
  await expect(field(ui, 'Message')).toHaveValue('What is this?')
  expect(chat.sent()).toEqual([])
  await expectAccessible(ui)

  for (let n = 7; n > 1; n--) await button(ui, `Remove image ${n}`).click()
  for (const type of ['paste', 'drop']) {
    await field(ui, 'Message').evaluate(
      (input, [name, data]) => {
        const transfer = new DataTransfer()
        const bytes = Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0))
        transfer.items.add(new File([bytes], 'b.png', { type: 'image/png' }))
        const init = { bubbles: true, clipboardData: transfer, dataTransfer: transfer }
        input.dispatchEvent(name === 'paste' ? new ClipboardEvent(name, init) : new DragEvent(name, init))
      },
      [type, PIXEL] as const,
    )
  }
  await expect(button(ui, 'Remove image 3')).toBeVisible()
  await button(ui, 'Send').click()
  await expect(answer(ui)).toContainText(GREETING)
  await expect(ui.getByRole('img', { name: /^Image \d/ })).toHaveCount(3)
  expect(chat.sent()[0]?.split(PIXEL)).toHaveLength(4)
  expect(server.requests.filter(({ refusal }) => refusal)).toEqual([])
})

test('attaches an image from a URL, and keeps it over a reload', async ({ ui, chat }) => {
  await using site = createServer((_, response) => response.end(Buffer.from(PIXEL, 'base64')))
  await once(site.listen(0, '127.0.0.1'), 'listening')
  await button(ui, 'Attach an image from a URL').click()
  await field(ui, 'Image URL').fill(`http://127.0.0.1:${(site.address() as AddressInfo).port}/a.png`)
  await button(ui, 'Attach').click()
  await expect(button(ui, 'Remove image 1')).toBeVisible()
  await ui.reload()
  await sendMessage(ui, 'And this?')
  await expect(answer(ui)).toContainText(GREETING)
  expect(chat.sent()[0]).toContain(PIXEL)
})

test('a broken schema is pointed at, and a good one is sent with the system prompt', async ({ ui, chat }) => {
  await button(ui, 'Chat settings').click()
  await field(ui, 'System prompt').fill('Be brief.')
  await field(ui, 'Reply in JSON').check()
  await field(ui, 'JSON Schema').fill('{ broken')
  await button(ui, 'Chat settings').click()
  await sendMessage(ui, 'A city')
  await expect(field(ui, 'JSON Schema')).toBeFocused()
  await expect(field(ui, 'JSON Schema')).toHaveAttribute('aria-invalid', 'true')
  await expectAccessible(ui)

  await field(ui, 'JSON Schema').fill('{ "type": "object", "properties": { "town": { "type": "string" } } }')
  chat.script({ answer: { text: '{"town": "*Oslo*"}' } })
  await button(ui, 'Send').click()
  await expect(answer(ui).getByRole('code')).toContainText('"*Oslo*"')
  expect(chat.sent()).toEqual([expect.stringMatching(/Be brief\..*town/)])
})

test('a long id in a call keeps its digits on screen, after a reload, and in the next request', async ({
  ui,
  chat,
  server,
}) => {
  const id = '1234567890123456789'
  await button(ui, 'Chat settings').click()
  await field(ui, 'Clock').check()
  chat.script({ answer: { tool_calls: [{ id: 'a', name: 'clock', input: { order: new ExactNumber(id) } }] } })
  await sendMessage(ui, 'When?')
  await expect(field(ui, 'Call to clock')).toContainText(`"order": ${id}`)
  await field(ui, 'Call to clock').getByRole('button', { name: 'Approve' }).click()
  await expect(answer(ui)).toContainText(GREETING)
  await ui.reload()
  await expect(field(ui, 'Call to clock')).toContainText(`"order": ${id}`)
  await sendMessage(ui, 'And now?')
  await expect.poll(() => server.requests.find(({ text }) => text.includes('And now?'))?.text).toContain(id)
})

test('tools wait for approval, denial or a typed result', async ({ ui, chat }) => {
  await button(ui, 'Chat settings').click()
  await field(ui, 'Clock').check()
  await field(ui, 'Calculator').check()
  await field(ui, 'Your own tools').fill('[{')
  await sendMessage(ui, 'Use them all')
  await expect(field(ui, 'Your own tools')).toBeFocused()
  await field(ui, 'Your own tools').clear()
  await button(ui, 'Insert an example').click()
  const tool_calls = [
    { id: 'a', name: 'calculator', input: { expression: '1234 * 2' } },
    { id: 'b', name: 'clock', input: {} },
    { id: 'c', name: 'get_weather', input: { city: 'Oslo' } },
  ]
  chat.script({ answer: { tool_calls } })
  await sendMessage(ui, 'Use them all')
  await expect(answer(ui)).toContainText('Waiting for you')
  await expectAccessible(ui)
  await field(ui, 'Call to calculator').getByRole('button', { name: 'Approve' }).click()
  await field(ui, 'Call to clock').getByRole('button', { name: 'Deny' }).click()
  await field(ui, 'Your result').fill('Sleet')
  expect(chat.sent()).toHaveLength(1)
  await button(ui, 'Send result').click()
  await expect(answer(ui)).toContainText(GREETING)
  await expect(field(ui, 'Call to calculator')).toContainText('2468')
  await expect(field(ui, 'Call to clock')).toContainText('Denied')
  expect(chat.sent()[1]).toMatch(/2468.*Sleet/)
})

test('follows a reply until the reader scrolls up; Stop closes its socket; retry asks again', async ({
  ui,
  server,
  chat,
}) => {
  const text = ['A line.\n\n'.repeat(60), 'Last']
  chat.script({ answer: { text }, after: 'Last', end: 'hang' }, { error: { status: 400, message: 'Own words' } })
  await sendMessage(ui, 'Go on')
  await expect(ui.getByText('Last', { exact: true })).toBeInViewport()
  await field(ui, 'Conversation').press('Home')
  await expect(button(ui, 'Jump to the end')).toBeVisible()
  await button(ui, 'Stop').click()
  await server.requests[0]!.closed
  await expect(answer(ui)).toContainText(/Last.*Stopped/s)
  await expect(ui.getByText('Last', { exact: true })).not.toBeInViewport()

  await button(ui, 'Ask first again').click()
  await expect(answer(ui).getByRole('alert')).toBeVisible()
  await expect(answer(ui)).not.toContainText('Own words')
  await answer(ui).locator('summary').click()
  await expect(answer(ui)).toContainText('Own words')
  await button(ui, 'Ask first again').click()
  await expect(answer(ui)).toContainText(GREETING)
})

test('switches model in mid-conversation, compares, names the conversation and deletes it', async ({ ui, chat }) => {
  await ui.evaluate(() => (location.hash = '#/playground/new/second%20one'))
  await expect(field(ui, 'Model')).toHaveValue('second one')
  await field(ui, 'Message').fill('ni')
  await field(ui, 'Message').dispatchEvent('keydown', { key: 'Enter', isComposing: true })
  await sendMessage(ui, 'Opening words')
  await expect(answer(ui, 'second one')).toContainText('Complete')
  await field(ui, 'Model').selectOption('first')
  await sendMessage(ui, 'And you?')
  await expect(answer(ui)).toContainText('Complete')
  expect(chat.sent()[1]).toMatch(/Opening words.*Hello from.*And you/)

  await button(ui, 'Compare').click()
  await sendMessage(ui, 'Both of you')
  await expect(ui.getByRole('article')).toHaveCount(4)
  for (const name of ['first', 'second one']) await expect(answer(ui, name)).toContainText(/First token.*11 in · 7 out/)
  await expectAccessible(ui)

  await ui.getByRole('link', { name: TITLE }).hover()
  await button(ui, `Actions for ${TITLE}`).click()
  await ui.getByRole('menuitem', { name: 'Delete' }).click()
  await button(ui, 'Delete').click()
  await expect(ui.getByRole('navigation', { name: 'Conversations' }).getByRole('link')).toHaveCount(0)
  await expect(ui.getByRole('heading', { name: 'Try a model' })).toBeVisible()
})

test('shows what the whole reply means, and loads KaTeX only for a formula', async ({ ui, chat }) => {
  const loaded: string[] = []
  ui.on('request', (request) => loaded.push(request.url()))
  const prose = [
    'It takes 3~5 days or 7~9, for $5 and $10.[^cost] See [the guide][g].',
    '**提示：**请看',
    '1. ```sh\n   npm ci\n   ```\n2. Done',
    `\`\`\`\n${'a long line of code\n'.repeat(90)}\`\`\``,
    '[^cost]: Before tax.',
    '[g]: https://example.com/guide',
  ]
  const formulas = String.raw`\[ E = mc^2 \] with $a_1$ and \(\Bigg(\bigg(\frac{1}{2}\), not \(\nonsense\) or $\href{https://example.com}{x}$`
  chat.script({ answer: { text: prose.join('\n\n') } }, { answer: { text: formulas } })
  await sendMessage(ui, 'How long?')
  await expect(answer(ui)).toContainText('It takes 3~5 days or 7~9, for $5 and $10.[cost] See the guide.')
  await expect(answer(ui).getByRole('link')).toHaveAttribute('href', 'https://example.com/guide')
  await expect(answer(ui).locator('strong')).toHaveText('提示：')
  await expect(answer(ui).locator('li [role=code]')).toHaveText('npm ci')
  await expect(answer(ui).getByRole('note')).toHaveText('[cost]Before tax.')
  await expect(answer(ui)).toContainText('Complete')
  expect(loaded.join()).not.toMatch(/typeset|KaTeX/)
  await expectAccessible(ui)

  await sendMessage(ui, 'And the formula?')
  await expect(answer(ui).locator('.katex-display annotation')).toHaveText('E = mc^2')
  await expect(answer(ui).locator('mfrac')).toHaveCount(1)
  await expect(answer(ui)).toContainText(String.raw`not \(\nonsense\) or`)
  await expect(answer(ui).locator('a')).toHaveCount(0)
  // The smallest font is the one that a bundler would put in a data URL.
  expect(await ui.evaluate(async () => (await document.fonts.load('1em KaTeX_Size3', '(')).length)).toBe(1)
  await expectAccessible(ui)
})

test('JSON mode shows the object or the fault, beside a Setup that stays and hides nothing', async ({ ui, chat }) => {
  await ui.setViewportSize({ width: 1280, height: 800 })
  await button(ui, 'Chat settings').click()
  await field(ui, 'Reply in JSON').check()
  await field(ui, 'JSON Schema').fill('{ "properties": { "town": { "type": "string" } } }')
  const wrong = { answer: { text: 'Here: {"town": 5, "note": "*a*"}' } }
  chat.script(wrong, { answer: { text: 'Sure! {"town": "*Oslo*"} Enjoy.' } }, wrong, wrong, wrong)
  await sendMessage(ui, 'A town')
  await expect(answer(ui).getByRole('code')).toHaveText('{ "town": "*Oslo*" }')
  await expect(answer(ui)).toContainText('22 in · 14 out')
  await expect(answer(ui)).not.toContainText(/Sure|does not match/)
  await expect(field(ui, 'JSON Schema')).toBeVisible()
  await expect(ui.getByRole('link', { name: TITLE })).toBeVisible()

  await sendMessage(ui, 'Another')
  await expect(answer(ui)).toContainText(/does not match the schema.*town: .*string.*33 in · 21 out/s)
  await expect(answer(ui).getByRole('code')).toHaveText(wrong.answer.text)
})

test('a double click is one action; a misnamed JPEG is sent, and copied as code', async ({ ui, chat }) => {
  /** A person's two clicks are far enough apart for the other button to take the place. */
  async function doubleClick(first: string, second: string) {
    await button(ui, first).click()
    await button(ui, second).hover()
    await ui.mouse.down({ clickCount: 2 })
    await ui.mouse.up({ clickCount: 2 })
  }
  const actions: string[] = []
  ui.on('request', (request) => actions.push(...(/(?<=playground\/)(?:send|stop)$/.exec(request.url()) ?? [])))
  chat.script({ answer: { text: 'Begun' }, after: 'Begun', end: 'hang' })
  await attach(ui, Buffer.from('ffd8ffe000104a464946', 'hex'))
  await expect(button(ui, 'Remove image 1')).toBeVisible()
  await doubleClick('Send', 'Stop')
  await expect(answer(ui)).toContainText('Begun')
  await field(ui, 'Message').fill('Not yet')
  await doubleClick('Stop', 'Send')

  await button(ui, 'Copy as code').click()
  const code = ui.getByRole('dialog').locator('pre')
  await expect(code).toContainText(/image\/jpeg.*Begun.*Not yet.*curl.*\$MODELBAY_TOKEN/s)
  await field(ui, 'Language').selectOption('Python')
  await expect(code).toContainText('model="first"')
  await expectAccessible(ui)
  await expect(field(ui, 'Message')).toHaveValue('Not yet')
  expect(actions).toEqual(['send', 'stop'])
  expect(chat.sent()).toEqual([expect.stringContaining('data:image/jpeg')])
})
