// `npm run bench [-- NAME…]` runs the files in `bench/`, or those named.
import { readdirSync } from 'node:fs'
import { cpus } from 'node:os'
import { table } from '#main/hosts/cli/table.ts'
import type { Benchmark, Row } from './measure.ts'

const FOLDER = new URL('../', import.meta.url)

const known = readdirSync(FOLDER).flatMap((file) => (file.endsWith('.ts') ? file.slice(0, -'.ts'.length) : []))
const asked = process.argv.slice(2)
if (asked.some((name) => !known.includes(name))) {
  console.error(`The benchmarks are ${known.join(', ')}.`)
  process.exit(2)
}

const rows: Row[] = []
for (const name of asked.length > 0 ? asked : known) {
  console.error(`Measuring ${name}`)
  const { default: benchmark } = (await import(new URL(`${name}.ts`, FOLDER).href)) as { default: Benchmark }
  rows.push(...(await benchmark()))
}

const figure = (value: number, unit: string): string => `${Number(value.toPrecision(3))} ${unit}`
const holds = ({ measured, target = Infinity }: Row): boolean => measured <= target

console.log(`\nNode ${process.versions.node} on ${cpus().length} × ${cpus()[0]?.model}; medians\n`)
console.log(
  table([
    ['WORK', 'MEASURED', 'TARGET', 'RESULT', 'NOTE'],
    ...rows.map((row) => [
      row.work,
      figure(row.measured, row.unit),
      ...(row.target === undefined ? ['none', ''] : [figure(row.target, row.unit), holds(row) ? 'holds' : 'MISSED']),
      row.note ?? '',
    ]),
  ]),
)
process.exitCode = rows.every(holds) ? 0 : 1
