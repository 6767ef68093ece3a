import { Command, CommanderError } from 'commander'
import { currentPlatform } from '#main/hosts/platform.ts'
import { DEFAULT_WORKSPACE } from '#shared/models.ts'
import { askCommand } from './commands/ask.ts'
import { backupCommands } from './commands/backups.ts'
import { callsCommand } from './commands/calls.ts'
import { captureCommands } from './commands/capture.ts'
import { connectCommands } from './commands/connect.ts'
import { conversationCommands } from './commands/conversations.ts'
import { discoverCommands } from './commands/discover.ts'
import { editingCommands } from './commands/editing.ts'
import { embedCommand } from './commands/embed.ts'
import { copyCommands } from './commands/copies.ts'
import { healthCommands } from './commands/health.ts'
import { providerCommands } from './commands/providers.ts'
import { statsCommand } from './commands/stats.ts'
import { inspectCommand } from './commands/inspect.ts'
import { keyCommands } from './commands/keys.ts'
import { routeCommands } from './commands/routes.ts'
import { runCommand } from './commands/run.ts'
import { transferCommands } from './commands/transfer.ts'
import { workspaceCommands } from './commands/workspaces.ts'
import { listingCommands } from './commands/listing.ts'
import { currencyCommand } from './commands/currency.ts'
import { mendsCommand } from './commands/mends.ts'
import { openCommand } from './commands/open.ts'
import { serveCommand } from './commands/serve.ts'
import { serviceCommands } from './commands/service.ts'
import { suiteCommands } from './commands/suites.ts'
import { tokenCommands } from './commands/tokens.ts'
import { verifyCommand } from './commands/verify.ts'
import { EXIT, type GlobalFlags, type Run, runSession, type RunWithoutApp, runWithoutApp } from './session.ts'

/** The commands, under their headings in the help. */
const COMMANDS = {
  'Set up models:': [providerCommands, editingCommands, listingCommands, discoverCommands, copyCommands, keyCommands],
  'Test models and put them in service:': [
    verifyCommand,
    inspectCommand,
    suiteCommands,
    serviceCommands,
    routeCommands,
  ],
  'Use models:': [askCommand, embedCommand, serveCommand, tokenCommands, runCommand, connectCommands],
  'Monitor calls and costs:': [
    callsCommand,
    statsCommand,
    captureCommands,
    currencyCommand,
    healthCommands,
    mendsCommand,
  ],
  'Manage your data:': [workspaceCommands, conversationCommands, transferCommands, backupCommands],
  'Help:': [openCommand],
}

const FIRST_STEPS = `
First steps:
  modelbay add local --protocol openai_chat_completions \\
    --base-url http://localhost:8080/v1 --model MODEL_ID --no-key
  modelbay verify local --activate
  modelbay ask --stream "Name three harbours."`

/** Runs one command and gives its exit status. It never ends the process, which could cut its output short. */
export async function runCli(argv: readonly string[]): Promise<number> {
  const platform = currentPlatform()
  // The mode is fixed at build time, so a release leaves this code out and refuses the flag as unknown.
  if (import.meta.env.MODE === 'smoke' && argv.includes('--protocol-smoke')) {
    const { runSmoke } = await import('#main/hosts/smoke/run-smoke.ts')
    return runSmoke(platform.version, argv)
  }

  const program = new Command('modelbay')
    .description('Set up a model endpoint once, prove that it works, and use it. With no command, opens the app.')
    .version(platform.version)
    .option('--workspace <name>', 'the workspace to use', DEFAULT_WORKSPACE)
    .option('--json', 'print exactly one JSON value')
    .option('--debug', 'on a failure, print what the endpoint said, with API keys hidden')
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('Add --help to see the usage.')
    .addHelpText('after', FIRST_STEPS)
    .exitOverride()

  let status: number = EXIT.ok
  const run: Run = async (work) => {
    status = await runSession(platform, program.opts<GlobalFlags>(), work)
  }
  const runBare: RunWithoutApp = async (work) => {
    status = await runWithoutApp(platform, program.opts<GlobalFlags>(), work)
  }
  for (const [heading, commands] of Object.entries(COMMANDS)) {
    program.commandsGroup(heading)
    for (const define of commands) define(program, run, runBare)
  }

  try {
    await program.parseAsync(argv, { from: 'user' })
    return status
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error
    return error.exitCode === 0 ? EXIT.ok : EXIT.usage
  }
}
