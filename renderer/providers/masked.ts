export const masked = (hint = ''): string => `••••${hint}`
