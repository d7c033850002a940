/** A count with its noun, such as "1,200 rows". */
export function counted(count: number, singular: string, plural = `${singular}s`): string {
  // `toLocaleString` would first load its locale data, which takes as long as a search.
  const digits = String(count).replace(/\B(?=(?:\d{3})+$)/g, ',');
  return `${digits} ${count === 1 ? singular : plural}`;
}

export function oneLine(text: string): string {
  return text.replace(/\s{2,}|[^\S ]/g, ' ').trim();
}

/** Moves a cutting position back, if need be, so that it doesn't split a surrogate pair. */
export function safeCut(text: string, at: number): number {
  return (text.codePointAt(at - 1) ?? 0) > 0xffff ? at - 1 : at;
}

export function shorten(text: string, maxChars: number): string {
  return text.length <= maxChars ? text : `${text.slice(0, safeCut(text, maxChars - 1)).trimEnd()}…`;
}

/** Joins the parts with line breaks, and skips those that are empty, false or undefined. */
export function lines(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n');
}

export function age(seconds: number): string {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  if (seconds < 90 * 60) return `${Math.round(seconds / 60)} min`;
  if (seconds < 48 * 3600) return `${Math.round(seconds / 3600)} h`;
  return `${Math.round(seconds / 86_400)} days`;
}

/** The first names with commas between them, then "and 3 more". */
export function listed(names: readonly string[], most = 10): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
}

/** A Markdown code block, with a fence that is longer than any run of backticks in the code. */
export function codeBlock(language: string, code: string): string {
  const longestRun = code.match(/`{3,}/g)?.reduce((most, run) => Math.max(most, run.length), 0) ?? 2;
  const fence = '`'.repeat(longestRun + 1);
  return `${fence}${language}\n${code}\n${fence}\n`;
}
