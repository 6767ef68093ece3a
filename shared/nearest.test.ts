import { expect, test } from 'vitest'
import { nearestIds } from './nearest.ts'

const IDS = ['acme/orca-4.5-20270101', 'orca-3.5', 'heron-mini', 'Heron-Large', 'embed-small']

test.each([
  ['orca-4-5', 'acme/orca-4.5-20270101'],
  ['heron-large', 'Heron-Large'],
  ['hreon-mini', 'heron-mini'],
])('%s most likely means %s', (typed, meant) => expect(nearestIds(typed, IDS)[0]).toBe(meant))

test('never offers the id that just failed', () => expect(nearestIds('orca-3.5', IDS, 9)).toHaveLength(4))
