export { RolePickers as SearchModel } from './role-pickers.tsx'
