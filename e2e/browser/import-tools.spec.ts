import { MODEL_ID, TEST_KEY } from '#e2e/support/contract-server/index.ts'
import { giveFile } from '#e2e/support/window/files.ts'
import { expect, test } from '#e2e/support/window/fixture.ts'
import { button, row } from '#e2e/support/window/steps.ts'
import { TOOL_FILES } from '#main/transfer/testing/tool-files.ts'
import { CHAT, MESSAGES, RESPONSES } from '#main/transfer/tools/setup.ts'

for (const [tool, file, protocol] of [
  ['claude-code', 'settings.json', MESSAGES],
  ['codex', 'config.toml', RESPONSES],
  ['opencode', 'opencode.jsonc', CHAT],
  ['claude-code-router', 'config.json', CHAT],
  ['cc-switch', 'cc-switch.db', MESSAGES],
] as const) {
  test(`the settings of ${tool} are previewed, imported and tested`, async ({ ui, server }, info) => {
    const path = info.outputPath(file)
    TOOL_FILES[tool](path, server.baseUrl(protocol), TEST_KEY, MODEL_ID)
    await button(ui, 'Import from a file…').click()
    await giveFile(ui, 'File', path)
    await button(ui, 'Preview').click()
    await expect(ui.getByRole('list', { name: 'Models to add' })).toContainText(MODEL_ID)
    await button(ui, 'Import').click()
    await button(ui, 'Test them all').click()
    await expect(row(ui, MODEL_ID)).toContainText('Verified')
  })
}
