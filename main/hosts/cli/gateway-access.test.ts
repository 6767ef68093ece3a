import { expect, test } from 'vitest'
import { openTestApp } from '#e2e/support/index.ts'
import { runBuiltCli, startCli } from '#main/hosts/testing/built-cli.ts'

test('a token names web origins, and one that is mistyped makes no token', async () => {
  await using bay = await openTestApp()
  const token = (...args: string[]) => runBuiltCli(['token', ...args], bay.env)
  await token('create', 'site', '--origin', 'https://Chat.Example/', '--origin', 'http://localhost:3000')
  expect((await token('create', 'bad', '--origin', 'chat.example')).stderr).toContain('such as https://chat.example')
  expect((await token('list')).stdout).toMatch(/WEB ORIGINS\nsite .* https:\/\/chat.example http:\/\/localhost:3000\n$/)
})

// Only Linux answers on all of 127.0.0.0/8.
test.runIf(process.platform === 'linux')(
  '--gateway-host holds for one run and for the gateway alone, with a warning',
  async () => {
    await using bay = await openTestApp()
    const serving = startCli(['serve', '--json', '--gateway-port', '0', '--gateway-host', '127.0.0.2'], bay.env)
    const { admin_url, gateway_url, gateway_host_url } = JSON.parse(await serving.firstLine)
    expect(gateway_host_url).toBe(gateway_url.replace('127.0.0.1', '127.0.0.2'))
    expect((await fetch(`${gateway_host_url}/v1/models`)).status).toBe(401)
    await expect(fetch(admin_url.replace('127.0.0.1', '127.0.0.2'))).rejects.toThrow('fetch failed')
    serving.child.kill()
    expect((await serving.ended).stderr).toContain('plain HTTP')
    expect((await bay.app.gateway.state()).host).toBeNull()
  },
)
