export const STORE_FILE = 'modelbay.db'
