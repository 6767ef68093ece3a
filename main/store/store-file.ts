export const STORE_FILE = 'modelbay.db'
export const BACKUPS_FOLDER = 'backups'
