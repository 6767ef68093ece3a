import type { Command } from 'commander'
import { type Balance, formatBalance, type KeyBalance } from '#shared/balances.ts'
import { describeKey } from '../describe-model.ts'
import { describeError } from '../output.ts'
import { EXIT, type Run } from '../session.ts'

function describeBalance({ of, remaining, currency }: Balance): string {
  if (remaining === null) return 'the key has no spending limit, and the provider does not report the account’s balance'
  const unit = currency ? '' : ", in the unit that the relay's site shows"
  return `${formatBalance(remaining, currency)} left on the ${of}${unit}`
}

function describe({ position, hint, balances, error }: KeyBalance): string {
  return `Key ${position} (${describeKey(hint)}): ${error ? describeError(error) : balances.map(describeBalance).join('; ')}`
}

export function balanceCommand(provider: Command, run: Run): void {
  provider
    .command('balance <name>')
    .description('show the remaining balance for each of a provider’s API keys')
    .action((name: string) =>
      run(async ({ app, workspace, output, signal }) => {
        const keys = await app.balances.read(workspace, { name }, signal)
        output.result(keys, () => keys.map(describe).join('\n'))
        return keys.some(({ error }) => error) ? EXIT.failed : EXIT.ok
      }),
    )
}
