/** Such as `2027-03-01 14:05`, in this computer's time zone. */
export function localMinute(time: Date | string): string {
  const date = new Date(time)
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace('T', ' ')
}
