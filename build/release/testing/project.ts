import { execFile, execFileSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { onTestFinished } from 'vitest'
import { makeScratch } from '#e2e/support/scratch.ts'

/** A scratch repository at version 1.2.3, in which to run the scripts. Its bin/ comes first on the PATH. */
export async function makeProject() {
  const scratch = await makeScratch()
  onTestFinished(() => scratch.remove())
  const cwd = scratch.home
  const inherited = Object.entries(process.env).filter(([name]) => !/^(LIVE_|npm_config_|GIT_)/i.test(name))
  const PATH = [join(cwd, 'bin'), process.env.PATH].join(delimiter)
  const base = { ...Object.fromEntries(inherited), PATH, GIT_CONFIG_GLOBAL: '/dev/null' }

  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=', ...args], { cwd, env: base, stdio: 'pipe' })

  function write(files: Record<string, string>) {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true })
      writeFileSync(join(cwd, path), text, { mode: 0o755 })
    }
  }

  function commit(files: Record<string, string>) {
    write(files)
    git('add', '.')
    git('commit', '--message', 'Change')
  }

  const run = (script: string, args: string[] = [], env: Record<string, string> = {}) =>
    new Promise<{ status: unknown; output: string }>((resolve) => {
      const argv = [join(import.meta.dirname, `../${script}.ts`), ...args]
      execFile(process.execPath, argv, { cwd, env: { ...base, ...env } }, (error, stdout, stderr) =>
        resolve({ status: error ? error.code : 0, output: stdout + stderr }),
      )
    })

  git('init')
  commit({ 'package.json': '{"name":"app","version":"1.2.3"}', 'CHANGELOG.md': '## 1.2.3\n\nNew.\n\n## 1.2.2\n\nOld.' })
  return { cwd, git, write, commit, run }
}
