import { execFileSync, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { launch } from '#e2e/electron-stand-in/launch.ts'
import { scratchFolder } from '#e2e/support/scratch-store.ts'
import { keychainOf } from './keychain.ts'

/** A session of its own, so that the developer's keyring is never reached. */
function scratchSession() {
  const folder = scratchFolder()
  const bus = join(folder, 'bus')
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    XDG_RUNTIME_DIR: folder,
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${bus}`,
  }
  return { folder, bus, env }
}

/** Starts a bus that activates no services, and GNOME Keyring on it. Gives the means to lock it. */
async function startKeyring({ folder, env }: ReturnType<typeof scratchSession>) {
  const start = (command: string, ...args: string[]) => {
    const child = spawn(command, args, { env, stdio: ['pipe', 'pipe', 'ignore'] })
    const exited = once(child, 'exit')
    onTestFinished(async () => {
      child.kill()
      await exited
    })
    return child
  }
  const secretService = (...args: string[]) =>
    execFileSync(
      'dbus-send',
      ['--print-reply', '--dest=org.freedesktop.secrets', '/org/freedesktop/secrets', ...args],
      { env, stdio: 'pipe' },
    ).toString()

  const policy =
    '<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>'
  writeFileSync(
    join(folder, 'bus.conf'),
    `<busconfig><listen>${env.DBUS_SESSION_BUS_ADDRESS}</listen>${policy}</busconfig>`,
  )
  await once(start('dbus-daemon', '--config-file', join(folder, 'bus.conf'), '--print-address').stdout, 'data')
  start('gnome-keyring-daemon', '--foreground', '--unlock', '--components=secrets').stdin.end('password')
  const login = '/org/freedesktop/secrets/collection/login'
  await vi.waitFor(
    () => expect(secretService('org.freedesktop.Secret.Service.ReadAlias', 'string:default')).toContain(login),
    20_000,
  )
  return () => secretService('org.freedesktop.Secret.Service.Lock', `array:objpath:${login}`)
}

describe.runIf(process.platform === 'linux')('the Secret Service', () => {
  test('a missing bus is a failure, never a missing entry', async () => {
    await expect(keychainOf(scratchSession()).read('a')).rejects.toMatchObject({ code: 1 })
  })

  test('a bus that never answers is given up on', async () => {
    const { bus, env } = scratchSession()
    const silent = createServer((socket) => socket.resume()).listen(bus)
    onTestFinished(() => void silent.close())
    await once(silent, 'listening')
    await expect(keychainOf({ env }, 1000).read('a')).rejects.toMatchObject({ name: 'AbortError' })
  })

  test.skipIf(spawnSync('gnome-keyring-daemon', ['--version']).error)(
    'a real keyring keeps entries, and refuses once locked',
    async () => {
      const session = scratchSession()
      const lock = await startKeyring(session)
      const keychain = keychainOf(session)
      await keychain.write('a', 'first')
      await keychain.write('b', 'second')
      await keychain.remove('b')
      expect([await keychain.read('a'), await keychain.read('b')]).toEqual(['first', null])
      lock()
      await expect(keychain.read('a')).rejects.toMatchObject({ code: 1 })
    },
  )

  test.skipIf(spawnSync('gnome-keyring-daemon', ['--version']).error)(
    'the desktop executable keeps its master key there through a utility process',
    async () => {
      const session = scratchSession()
      const lock = await startKeyring(session)
      const env = { ...session.env, MODELBAY_HOME: join(session.folder, 'data') }
      const model = ['--protocol', 'openai_chat_completions', '--base-url', 'http://127.0.0.1:9/v1', '--model', 'm']
      const add = (name: string) =>
        launch(['add', name, ...model, '--key-stdin', '--json'], { env, input: 'sk-for-this-test' })

      const first = await add('first')
      expect(first).toMatchObject({ status: 0 })
      expect(first.record.utilityProcesses).toBeGreaterThan(0)
      expect(await add('second')).toMatchObject({ status: 0 })
      lock()
      expect(await add('third')).toMatchObject({ status: 1, stdout: expect.stringMatching(/keychain/i) })
    },
  )
})
