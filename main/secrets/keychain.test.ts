import { execFileSync, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { launch } from '#e2e/support/electron-stand-in/launch.ts'
import { scratchFolder } from '#e2e/support/scratch-store.ts'
import { runBuiltCli } from '#main/hosts/testing/built-cli.ts'
import { keychainOf } from './keychain.ts'

const NO_KEYRING = Boolean(spawnSync('gnome-keyring-daemon', ['--version']).error)
const MODEL = ['--protocol', 'openai_chat_completions', '--base-url', 'http://127.0.0.1:9/v1', '--model', 'm']
const failure = (reason: string) => ({ details: { reason } })

type Session = ReturnType<typeof scratchSession>

/** A session of its own, so that the developer's keyring is never reached. */
function scratchSession() {
  const folder = scratchFolder()
  const bus = join(folder, 'bus')
  const env = {
    PATH: String(process.env.PATH),
    MODELBAY_HOME: join(folder, 'data'),
    HOME: folder,
    XDG_RUNTIME_DIR: folder,
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${bus}`,
  }
  return { folder, bus, env }
}

function startIn({ env }: Session, command: string, ...args: string[]) {
  const child = spawn(command, args, { env, stdio: ['pipe', 'pipe', 'ignore'] })
  const exited = once(child, 'exit')
  onTestFinished(async () => {
    child.kill()
    await exited
  })
  return child
}

/** The bus activates no services. */
async function startBus(session: Session) {
  const config = join(session.folder, 'bus.conf')
  const policy =
    '<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>'
  writeFileSync(config, `<busconfig><listen>unix:path=${session.bus}</listen>${policy}</busconfig>`)
  await once(startIn(session, 'dbus-daemon', '--config-file', config, '--print-address').stdout, 'data')
}

function askService({ env }: Session, method: string, argument: string) {
  const target = ['--dest=org.freedesktop.secrets', '/org/freedesktop/secrets']
  const args = ['--print-reply', ...target, `org.freedesktop.Secret.Service.${method}`, argument]
  return execFileSync('dbus-send', args, { env, stdio: 'pipe' }).toString()
}

/** Starts a bus, and GNOME Keyring on it. */
async function startKeyring(session: Session) {
  await startBus(session)
  const daemon = startIn(session, 'gnome-keyring-daemon', '--foreground', '--unlock', '--components=secrets')
  daemon.stdin.end('password')
  const login = '/org/freedesktop/secrets/collection/login'
  await vi.waitFor(() => expect(askService(session, 'ReadAlias', 'string:default')).toContain(login), 20_000)
  return { daemon, lock: () => askService(session, 'Lock', `array:objpath:${login}`) }
}

const HOSTS = {
  'command line': (args: string[], env: Record<string, string>) => runBuiltCli(args, env, 'sk-for-this-test'),
  'desktop executable': (args: string[], env: Record<string, string>) =>
    launch(['--', ...args], { env, input: 'sk-for-this-test' }),
}
const adding = (name: string) => ['add', name, ...MODEL, '--key-stdin', '--json']
const hasKeyFile = ({ env }: Session) => existsSync(join(env.MODELBAY_HOME, 'master.key'))

describe.runIf(process.platform === 'linux')('the Secret Service', () => {
  test('a missing or disabled bus is an absent keychain, never a missing entry', async () => {
    await expect(keychainOf(scratchSession()).read('a')).rejects.toMatchObject(failure('keychain_absent'))
    const env = { DBUS_SESSION_BUS_ADDRESS: 'disabled:' }
    await expect(keychainOf({ env }).read('a')).rejects.toMatchObject(failure('keychain_absent'))
  })

  test('a bus that never answers is given up on, and not taken for an absent keychain', async () => {
    const { bus, env } = scratchSession()
    const silent = createServer((socket) => socket.resume()).listen(bus)
    onTestFinished(() => void silent.close())
    await once(silent, 'listening')
    await expect(keychainOf({ env }).read('a', 1000)).rejects.toMatchObject(failure('keychain_unavailable'))
  })

  test.each(Object.entries(HOSTS))('in the %s, a module that does not load is an error', async (_, run) => {
    const session = scratchSession()
    const env = { ...session.env, NAPI_RS_NATIVE_LIBRARY_PATH: join(session.folder, 'missing.node') }
    expect((await run(adding('a'), env)).stdout).toContain('keychain_module_failed')
    expect(hasKeyFile(session)).toBe(false)
  })

  describe.skipIf(NO_KEYRING)('with GNOME Keyring', () => {
    test('a bus without the service, or a service without a keyring, is an absent keychain', async () => {
      const session = scratchSession()
      await startBus(session)
      await expect(keychainOf(session).write('a', 'first')).rejects.toMatchObject(failure('keychain_absent'))
      startIn(session, 'gnome-keyring-daemon', '--foreground', '--components=secrets')
      await vi.waitFor(() => askService(session, 'ReadAlias', 'string:default'), 20_000)
      await expect(keychainOf(session).write('a', 'first')).rejects.toMatchObject(failure('keychain_absent'))
    })

    test('entries are kept, and refused once it is locked', async () => {
      const session = scratchSession()
      const { lock } = await startKeyring(session)
      const keychain = keychainOf(session)
      await keychain.write('a', 'first')
      await keychain.write('b', 'second')
      await keychain.remove('b')
      expect([await keychain.read('a'), await keychain.read('b')]).toEqual(['first', null])
      lock()
      await expect(keychain.read('a')).rejects.toMatchObject(failure('keychain_unavailable'))
    })

    test('it is waited for when it is slower than the library’s own limit, but not for ever', async () => {
      const session = scratchSession()
      const { daemon } = await startKeyring(session)
      const keychain = keychainOf(session)
      daemon.kill('SIGSTOP')
      const givenUp = keychain.read('a', 4000).finally(() => daemon.kill('SIGCONT'))
      await Promise.all([
        expect(givenUp).rejects.toMatchObject(failure('keychain_unavailable')),
        keychain.write('a', 'first'),
      ])
      expect(await keychain.read('a')).toBe('first')
    })

    test.each(Object.entries(HOSTS))('the %s writes no key file while it is locked', async (_, run) => {
      const session = scratchSession()
      const { lock } = await startKeyring(session)
      lock()
      expect((await run(adding('a'), session.env)).stdout).toContain('keychain_unavailable')
      expect(hasKeyFile(session)).toBe(false)
    })

    test('the desktop executable keeps its master key there through a utility process', async () => {
      const session = scratchSession()
      await startKeyring(session)
      const add = (name: string) => HOSTS['desktop executable'](adding(name), session.env)
      expect((await add('first')).record.utilityProcesses).toBeGreaterThan(0)
      expect(await add('second')).toMatchObject({ status: 0 })
      expect(hasKeyFile(session)).toBe(false)
    })

    test('racing processes move a file key into it, and an earlier backup still restores with its keys', async () => {
      const session = scratchSession()
      const run = (args: string[], MODELBAY_HOME = session.env.MODELBAY_HOME) =>
        HOSTS['command line'](args, { ...session.env, MODELBAY_HOME })
      const backup = join(session.folder, 'backup.db')
      await run(adding('first'))
      await run(['backup', backup])
      expect(hasKeyFile(session)).toBe(true)

      await startKeyring(session)
      const raced = await Promise.all(['a', 'b', 'c'].map((name) => run(adding(name))))
      expect([raced.map(({ status }) => status), hasKeyFile(session)]).toEqual([[0, 0, 0], false])
      for (const home of [session.env.MODELBAY_HOME, join(session.folder, 'fresh')]) {
        expect((await run(['restore', backup, '--json'], home)).json()).toMatchObject({ waiting_for_keys: 0 })
        expect(await run(adding('later'), home)).toMatchObject({ status: 0 })
      }
    })
  })
})
