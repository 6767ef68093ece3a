export interface Target {
  os: 'darwin' | 'win32' | 'linux'
  cpu: 'arm64' | 'x64'
  /** The package that holds the keychain's binding. */
  keyring: string
}

export const TARGETS: Target[] = [
  { os: 'darwin', cpu: 'arm64', keyring: '@napi-rs/keyring-darwin-arm64' },
  { os: 'darwin', cpu: 'x64', keyring: '@napi-rs/keyring-darwin-x64' },
  { os: 'win32', cpu: 'x64', keyring: '@napi-rs/keyring-win32-x64-msvc' },
  { os: 'linux', cpu: 'x64', keyring: '@napi-rs/keyring-linux-x64-gnu' },
]
