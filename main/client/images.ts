export { MIB } from '#shared/attachments.ts'
export { checkAttachments as checkImages } from './attachments.ts'
