import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'

const filesOf = (language: string) => globSync('**/*.json', { cwd: join(import.meta.dirname, language) }).toSorted()

function sentences(value: object, prefix = ''): [string, string][] {
  return Object.entries(value).flatMap(([key, child]): [string, string][] =>
    typeof child === 'string' ? [[prefix + key, child]] : sentences(child, `${prefix}${key}.`),
  )
}

const read = (language: string, file: string) =>
  sentences(JSON.parse(readFileSync(join(import.meta.dirname, language, file), 'utf8')))

const placeholders = (language: string, file: string) =>
  Object.fromEntries(read(language, file).map(([key, text]) => [key, new Set(text.match(/{{.*?}}/g))]))

test('both languages have the same files', () => {
  expect(filesOf('zh-CN')).toEqual(filesOf('en'))
})

test.each(filesOf('en'))('%s has the same keys and placeholders in both languages', (file) => {
  expect(placeholders('zh-CN', file)).toEqual(placeholders('en', file))
})

test.each(filesOf('en'))('%s has no blank sentence', (file) => {
  expect([...read('en', file), ...read('zh-CN', file)].filter(([, text]) => !text.trim())).toEqual([])
})
