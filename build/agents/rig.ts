// A scripted endpoint, a store and an empty home, for a real program to work against.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { mkdir, writeFile } from 'node:fs/promises'
import { delimiter, dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { type ContractServer, type ProtocolId, startContractServer } from '#e2e/support/contract-server/index.ts'
import { makeScratch, modelAt, openTestApp, type TestApp } from '#e2e/support/index.ts'
import manifest from '#package' with { type: 'json' }
import { type AgentId, AGENTS } from '#shared/agents.ts'

export const MODELBAY = join(import.meta.dirname, '../..', manifest.bin.modelbay)
const TIME_LIMIT_MS = 120_000

export interface Rig extends AsyncDisposable {
  server: ContractServer
  bay: TestApp
  home: string
  project: string
  /** Runs Node in the project, and gives all that it printed. */
  node(args: string[]): Promise<string>
  /** Runs an agent as an editor would, with only `PATH` and `HOME` set. */
  start(agent: AgentId, args: string[]): Promise<string>
  /** Runs an agent through `modelbay run`, on the model that is named after `protocol`. */
  run(agent: AgentId, protocol: ProtocolId, args: string[]): Promise<string>
}

/** One thing to try with a real program. It throws if the program fails. */
export interface Scenario {
  /** The command line's name for the program. */
  program: string
  npm_package: string
  label: string
  /** Each gets a model in service, named after it. */
  protocols: ProtocolId[]
  perform(rig: Rig, installed: string): Promise<void>
}

export function scenario(
  program: AgentId,
  label: string,
  protocols: ProtocolId[],
  perform: Scenario['perform'],
): Scenario {
  return { program, npm_package: AGENTS[program].npm_package, label, protocols, perform }
}

export async function openRig(installed: string, protocols: ProtocolId[]): Promise<Rig> {
  await using opened = new AsyncDisposableStack()
  const server = opened.use(await startContractServer())
  const bay = opened.use(await openTestApp())
  const scratch = opened.use(await makeScratch())
  for (const protocol of protocols) await bay.addInService(modelAt(server, protocol))
  server.clear()
  const [home, project] = [join(scratch.home, 'home'), join(scratch.home, 'project')]
  for (const folder of [home, project]) await mkdir(folder)

  async function execute(program: string, args: string[], variables = {}): Promise<string> {
    const PATH = [join(installed, 'node_modules/.bin'), dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter)
    const env = { ...variables, PATH, HOME: home }
    const running = promisify(execFile)(program, args, { cwd: project, env, timeout: TIME_LIMIT_MS })
    running.child.stdin?.end()
    const { stdout, stderr } = await running.finally(() => {
      const refusals = server.requests.flatMap(({ refusal }) => refusal?.message ?? [])
      assert.equal(refusals.length, 0, `The endpoint refused: ${refusals.join('; ')}`)
    })
    return stdout + stderr
  }

  const node = (args: string[]): Promise<string> => execute(process.execPath, args, bay.env)
  const owned = opened.move()
  return {
    server,
    bay,
    home,
    project,
    node,
    start: execute,
    run: (agent, protocol, args) =>
      node([MODELBAY, 'run', agent, '--model', protocol, '--context-window', '200000', '--', ...args]),
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  }
}

export async function put(path: string, contents: string | Buffer): Promise<void> {
  await mkdir(dirname(path), { recursive: true })
  await writeFile(path, contents)
}

export function assertSaid(printed: string, answer: string): void {
  assert.ok(printed.includes(answer), `The program did not give the answer:\n${printed}`)
}
