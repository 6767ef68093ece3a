import { expect, it } from 'vitest'
import { unknownUsage } from '#shared/neutral.ts'
import { readEmbeddings } from './embeddings.ts'

it('takes a null encoding_format for an absent one', () => {
  const request = readEmbeddings({ input: 'apple', encoding_format: null })
  expect(request.reply({ embeddings: [[0.5]], usage: unknownUsage() }, 'm').data).toMatchObject([{ embedding: [0.5] }])
})
