const MAX_LENGTH = 1000
const TOKEN = /(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|[a-z]+|\*\*|\S/g
const SPELLINGS = new Map(Object.entries({ '**': '^', '×': '*', '÷': '/', '−': '-', π: 'pi' }))
const CONSTANTS = new Map(Object.entries({ pi: Math.PI, e: Math.E }))
const { sqrt, abs, round, floor, ceil, exp, sin, cos, tan } = Math
const FUNCTIONS = new Map(
  Object.entries({ sqrt, abs, round, floor, ceil, exp, sin, cos, tan, ln: Math.log, log: Math.log10 }),
)

const SIGN_PRECEDENCE = 3
const OPERATORS = new Map<string, { precedence: number; apply: (a: number, b: number) => number }>([
  ['+', { precedence: 1, apply: (a, b) => a + b }],
  ['-', { precedence: 1, apply: (a, b) => a - b }],
  ['*', { precedence: 2, apply: (a, b) => a * b }],
  ['/', { precedence: 2, apply: (a, b) => a / b }],
  ['%', { precedence: 2, apply: (a, b) => a % b }],
  ['^', { precedence: 4, apply: (a, b) => a ** b }],
])

export const CALCULATOR_SYNTAX = [...OPERATORS.keys(), '( )', ...CONSTANTS.keys(), ...FUNCTIONS.keys()].join(' ')

/** Works out an arithmetic expression. What it throws is worded for the model, which can then correct itself. */
export function calculate(expression: string): number {
  if (expression.length > MAX_LENGTH) throw new Error(`The expression is longer than ${MAX_LENGTH} characters.`)
  const tokens = (expression.toLowerCase().match(TOKEN) ?? []).map((token) => SPELLINGS.get(token) ?? token)

  function expect(wanted: string | undefined): void {
    const token = tokens.shift()
    if (token !== wanted) throw unexpected(token)
  }

  /** Reads for as long as the operators bind tighter than `weakest`. */
  function operation(weakest: number): number {
    let value = operand()
    for (;;) {
      const operator = OPERATORS.get(tokens[0] ?? '')
      if (!operator || operator.precedence <= weakest) return value
      const isRightAssociative = tokens.shift() === '^'
      value = operator.apply(value, operation(operator.precedence - Number(isRightAssociative)))
    }
  }

  function operand(): number {
    const token = tokens.shift() ?? ''
    if (token === '-') return -operation(SIGN_PRECEDENCE)
    if (token === '+') return operation(SIGN_PRECEDENCE)
    if (token === '(') return bracketed()
    if (/^\.?\d/.test(token)) return Number(token)
    const constant = CONSTANTS.get(token)
    if (constant !== undefined) return constant
    const apply = FUNCTIONS.get(token)
    if (!apply) throw unexpected(token)
    expect('(')
    return apply(bracketed())
  }

  function bracketed(): number {
    const value = operation(0)
    expect(')')
    return value
  }

  const result = operation(0)
  expect(undefined)
  if (!Number.isFinite(result)) throw new Error('The result is not a finite number.')
  // Fifteen digits hide the noise of binary fractions, as in 0.1 + 0.2.
  return Number.isSafeInteger(result) ? result : Number(result.toPrecision(15))
}

function unexpected(token: string | undefined): Error {
  return new Error(token ? `Unexpected "${token}" in the expression.` : 'The expression ends too early.')
}
