// node build/release/check-secrets.ts
// Scans every line ever committed on this branch, since a key that was deleted is still published with the history.
import { demand, gate, outputOf } from './gate.ts'

const SHAPES = {
  'an OpenAI or Anthropic key': /\bsk-[\w-]{40,}/,
  'a Google key': /\bAIza[\w-]{35}/,
  'a Groq, Hugging Face or xAI key': /\b(?:gsk_|hf_|xai-)[A-Za-z0-9]{34,}/,
  'a GitHub token': /\b(?:gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{60,})/,
  'an npm token': /\bnpm_[A-Za-z0-9]{36}/,
  'an AWS key': /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
  'a private key': /-----BEGIN (?:[A-Z]+ )*PRIVATE KEY-----/,
}

/** The key of the tests' own loopback TLS server. */
const ALLOWED = ['a private key in e2e/network/test-only-server.pem']

/** Says where each secret is, and never what it is. */
function* findings(log: string): Generator<string> {
  let [commit, file] = ['', '']
  for (const line of log.split('\n')) {
    if (line.startsWith('commit ')) commit = line
    else if (line.startsWith('diff --git ')) file = line.slice(line.lastIndexOf(' b/') + 3)
    else if (line.startsWith('+')) {
      for (const [kind, shape] of Object.entries(SHAPES)) {
        const finding = `${kind} in ${file}`
        if (shape.test(line) && !ALLOWED.includes(finding)) yield `${commit}: ${finding}`
      }
    }
  }
}

await gate(async () => {
  const shallow = await outputOf('git', ['rev-parse', '--is-shallow-repository'])
  demand(shallow.trim() === 'false', 'This clone is shallow. The scan needs the whole history.')
  const patches = ['--patch', '--unified=0', '--no-color', '--no-renames', '--diff-merges=first-parent']
  const found = new Set(findings(await outputOf('git', ['log', '--format=commit %h', ...patches])))
  demand(found.size === 0, [...found].join('\n'))
  return 'The history holds nothing shaped like a secret.'
})
