import { readFile } from 'node:fs/promises'
import type { Page } from '@playwright/test'
import { GREETING, type Scripted } from '#e2e/support/contract-server/index.ts'
import { expect, test as base } from '#e2e/support/window/fixture.ts'
import { serveTo } from '#e2e/support/window/hosts.ts'
import { withApp } from '#e2e/support/window/seed.ts'
import { button, expectAccessible, field, hold, holdRequests, sendMessage } from '#e2e/support/window/steps.ts'
import { TITLE_TASK } from '#main/playground/title.ts'

const REFUSED: Scripted = { error: { status: 400, message: 'No.' } }
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='

const test = base.extend<{ chat: { replies: Scripted[]; lastSent: () => string | undefined } }>({
  async chat({ server, seed }, provide) {
    await seed.model('first')
    const replies: Scripted[] = []
    server.respond(({ text }) => (text.includes(TITLE_TASK) ? REFUSED : replies.shift()))
    await seed.open('playground')
    await provide({ replies, lastSent: () => server.requests.findLast(({ text }) => !text.includes(TITLE_TASK))?.text })
  },
})

const answer = (ui: Page) => ui.getByRole('article').last()
const links = (ui: Page) => ui.getByRole('navigation', { name: 'Conversations' }).getByRole('link')

async function say(ui: Page, text: string) {
  await sendMessage(ui, text)
  await expect(field(ui, 'Conversation')).toContainText(text)
  await expect(answer(ui)).not.toContainText('Replying')
}

async function choose(ui: Page, menu: string, command: string) {
  await button(ui, menu).first().click()
  await ui.getByRole('menuitem', { name: command }).click()
}

async function leaveAndReturn(ui: Page) {
  await ui.getByRole('link', { name: 'Settings' }).click()
  await expect(field(ui, 'Message')).toBeHidden()
  await ui.goBack()
}

test('a refused message is edited, a failed retry erases nothing, and a turn is deleted', async ({ ui, chat }) => {
  chat.replies.push(REFUSED, { answer: { text: 'A good answer' } }, REFUSED)
  await ui
    .locator('input[type=file]')
    .setInputFiles({ name: 'a.png', mimeType: 'image/png', buffer: Buffer.from(PIXEL, 'base64') })
  await expect(button(ui, 'Remove image 1')).toBeVisible()
  await say(ui, 'Bad words')
  await choose(ui, 'Actions for this turn', 'Edit and resend')
  await expect(field(ui, 'Edited text')).toBeFocused()
  await field(ui, 'Edited text').fill('Good words')
  await field(ui, 'Keep a.png').uncheck()
  await leaveAndReturn(ui)
  await expect(field(ui, 'Edited text')).toHaveValue('Good words')
  await expectAccessible(ui)
  await button(ui, 'Resend').click()
  await expect(answer(ui)).toContainText(/A good answer.*Complete/)
  expect(chat.lastSent()).toContain('Good words')
  expect(chat.lastSent()).not.toMatch(/Bad words|image/)

  await button(ui, 'Ask first again').click()
  await expect(answer(ui).getByRole('alert')).toBeVisible()
  await button(ui, 'Previous version').click()
  await expect(answer(ui)).toContainText(/A good answer.*Version 1 of 2/)
  await expectAccessible(ui)

  await say(ui, 'And next')
  await choose(ui, 'Actions for this turn', 'Delete this turn')
  await button(ui, 'Delete').click()
  await expect(ui.getByRole('article')).toHaveText([new RegExp(GREETING)])
  await expect(links(ui)).toHaveText([/^And next/])
})

test('a conversation is found, renamed and exported, and follows its renamed model', async ({ ui, chat, scratch }) => {
  await say(ui, 'Harbours')
  await button(ui, 'New conversation').click()
  await expect(ui.getByRole('article')).toBeHidden()
  chat.replies.push({ answer: { text: '西湖龙井最有名。' } })
  await say(ui, 'Tea')
  await field(ui, 'Search conversations').fill('龙井')
  await expect(links(ui)).toHaveText([/^Tea西湖龙井/])
  await choose(ui, 'Actions for Tea', 'Rename')
  await field(ui, 'Title').fill('Green tea')
  await ui.keyboard.press('Enter')
  await expect(ui.getByRole('heading', { name: 'Green tea' })).toBeVisible()

  if (process.env.MODELBAY_E2E !== 'electron') {
    await choose(ui, 'Actions for Green tea', 'Export')
    const [download] = await Promise.all([ui.waitForEvent('download'), button(ui, 'Download').click()])
    expect(await readFile(await download.path(), 'utf8')).toMatch(/^# Green tea.*西湖龙井/s)
    await button(ui, 'Done').click()
  }

  await button(ui, 'Parameters for first').click()
  await field(ui, 'Temperature').fill('9')
  await button(ui, 'Apply').click()
  await expect(field(ui, 'Temperature')).toHaveAccessibleDescription(/0 to 2/)
  await field(ui, 'Temperature').fill('0.3')
  await button(ui, 'Apply').click()
  await withApp(scratch, ({ models }) => models.edit('default', { name: 'first' }, { name: 'renamed' }))
  await expect(field(ui, 'Model')).toHaveValue('renamed')
  await expect(answer(ui)).toHaveAccessibleName('renamed')
  await say(ui, 'More')
  await expect(answer(ui)).toContainText('Temperature 0.3')
  expect(chat.lastSent()).toMatch(/"temperature":0.3/)
})

test('decisions and typed results stay when one leaves the screen', async ({ ui, chat }) => {
  await button(ui, 'Chat settings').click()
  await field(ui, 'Clock').check()
  await field(ui, 'Your own tools').fill('[{ "name": "weather" }]')
  chat.replies.push({ answer: { tool_calls: ['clock', 'weather'].map((name) => ({ id: name, name, input: {} })) } })
  await say(ui, 'Use both')
  await field(ui, 'Your result').fill('Sleet')
  await button(ui, 'Approve').click()
  await expect(field(ui, 'Call to clock')).toContainText('Approved')
  await leaveAndReturn(ui)
  await expect(field(ui, 'Call to clock')).toContainText('Approved')
  await expect(field(ui, 'Your result')).toHaveValue('Sleet')
  await button(ui, 'Send result').click()
  await expect(answer(ui)).toContainText(GREETING)
  expect(chat.lastSent()).toContain('Sleet')
})

test('a message that is still on its way does not bring the user back from another screen', async ({ ui, chat }) => {
  const releaseMessage = await hold(ui, 'playground/send')
  const releaseScreen = await holdRequests(ui, '**/providers-page-*.js')
  await sendMessage(ui, 'Hello')
  await ui.getByRole('link', { name: 'Providers' }).click()
  await expect(field(ui, 'Message')).toBeHidden()
  const sent = ui.waitForResponse('**/rpc/playground/send')
  releaseMessage()
  await sent
  await expect.poll(chat.lastSent).toContain('Hello')
  releaseScreen()
  await expect(ui.getByRole('heading', { name: 'Providers', level: 1 })).toBeVisible()
  await expect(ui).toHaveURL(/#\/providers/)
})

test('a draft is there for a host on another port', async ({ ui, seed, scratch, browser }) => {
  await seed.model('first')
  await seed.open('playground')
  await field(ui, 'Message').fill('Unsent')
  await expect
    .poll(() => withApp(scratch, ({ playground }) => playground.draft({ workspace: 'default' })))
    .toEqual({ text: 'Unsent' })
  await using page = await browser.newPage({ locale: 'en-US' })
  const host = await serveTo(page, scratch.env)
  try {
    await host.load()
    await page.getByRole('link', { name: 'Playground' }).click()
    await expect(field(page, 'Message')).toHaveValue('Unsent')
  } finally {
    await host.close()
  }
})
