/**
 * The file that starts this app again. An AppImage's own executable is in a mount that ends with this process. The
 * variables may also have been inherited from another AppImage, such as an editor whose terminal started this one.
 */
export function executablePath(): string {
  const { APPIMAGE, APPDIR } = process.env
  return APPIMAGE && APPDIR && process.execPath.startsWith(`${APPDIR}/`) ? APPIMAGE : process.execPath
}
