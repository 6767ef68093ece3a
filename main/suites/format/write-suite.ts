import { dump } from 'js-yaml'
import { isObject, type JsonObject } from '#shared/json.ts'
import type { SuiteCase, SuiteFile } from '#shared/suite-file.ts'

/** One YAML file in promptfoo's format, which needs only its `providers` to run there. */
export function writeSuite({ description, prompts, defaultTest, tests }: SuiteFile): string {
  const defaults = writeCase(defaultTest)
  const document = {
    ...(description && { description }),
    // promptfoo takes inline messages as JSON text.
    prompts: (prompts.length > 0 ? prompts : ['{{prompt}}']).map((prompt) =>
      typeof prompt === 'string' ? prompt : JSON.stringify(prompt, null, 2),
    ),
    ...(Object.keys(defaults).length > 0 && { defaultTest: defaults }),
    tests: tests.map(writeCase),
  }
  return dump(document, { lineWidth: -1, noRefs: true, skipInvalid: true })
}

function writeCase({ description, vars, assert }: SuiteCase): JsonObject {
  return {
    ...(description && { description }),
    ...(Object.keys(vars).length > 0 && { vars: nest(vars) }),
    ...(assert.length > 0 && { assert }),
  }
}

/** `user.name` goes back inside `user`, where promptfoo looks for it. */
function nest(vars: Record<string, string>): JsonObject {
  const empty = (): JsonObject => Object.create(null) as JsonObject
  const nested = empty()
  for (const [name, value] of Object.entries(vars)) {
    const steps = name.split('.')
    const clashes = steps.some((_, end) => end > 0 && Object.hasOwn(vars, steps.slice(0, end).join('.')))
    const path = clashes ? [name] : steps
    let parent = nested
    for (const step of path.slice(0, -1)) {
      const child = parent[step]
      parent = parent[step] = isObject(child) ? child : empty()
    }
    parent[path.at(-1) ?? name] = value
  }
  return nested
}
