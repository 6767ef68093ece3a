export interface HealthTables {}
