import { cacheFolder } from '../../build/launcher/cache-folder.js'

/** For a process that a test starts from source, which would otherwise strip and compile hundreds of files each time. */
export const COMPILE_CACHE = { NODE_COMPILE_CACHE: cacheFolder('compiled') }
