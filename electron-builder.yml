# Read by `npm run package` (build/package/), which stages the app's folder and decides on signing.
appId: app.modelbay.desktop
productName: Modelbay
copyright: The Modelbay maintainers
artifactName: Modelbay-${version}-${os}-${arch}.${ext}
publish: null

directories:
  buildResources: build/resources

files:
  - package.json
  - out
  - from: native
    to: node_modules
asarUnpack: '**/*.{node,dll}'

toolsets:
  # The static runtime. The default needs libfuse2, which current systems lack, and its desktop entry has --no-sandbox.
  appimage: 1.0.3

electronFuses:
  runAsNode: false
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
  grantFileProtocolExtraPrivileges: false
  # The window keeps no cookies, and this would have Chromium ask for the keychain at each start.
  enableCookieEncryption: false

mac:
  target: dmg
  icon: build/icons/icon.icns
  category: public.app-category.developer-tools
  entitlements: build/resources/entitlements.plist
  entitlementsInherit: build/resources/entitlements.plist
  extendInfo:
    NSLocalNetworkUsageDescription: Modelbay connects to the model servers that you set up on your local network.

win:
  target: nsis
  icon: build/icons/icon.ico

nsis:
  oneClick: true
  perMachine: false
  deleteAppDataOnUninstall: false

linux:
  target: [AppImage, deb]
  icon: build/icons/png
  executableName: modelbay
  category: Development
  synopsis: Set up, test and use model endpoints
  maintainer: The Modelbay maintainers <maintainers@modelbay.example>
  syncDesktopName: true

deb:
  appArmorProfile: build/resources/apparmor-profile
