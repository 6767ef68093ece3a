// node build/release/check-dependencies.ts
import { gate, outputOf } from './gate.ts'

// Most of what ships is a devDependency: the libraries are bundled, and Electron is the runtime.
await gate(() => outputOf('npm', ['audit', '--package-lock-only', '--include=dev', '--audit-level=moderate']))
