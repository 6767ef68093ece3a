export interface CallLogTables {}
