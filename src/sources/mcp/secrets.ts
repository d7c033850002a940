import { Secret } from '../source-type.js';

const SECRET_NAME = /key|token|secret|passw|pwd|credential|auth|bearer|cookie|dsn|(?:^|[-_])pat$/i;
const HARMLESS = /^(?:true|false|\d{0,5})$/i;
const VARIABLE = /\$\{\w+\}/g;

export interface Server {
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  url?: string;
  headers?: Record<string, string>;
}

/**
 * Wraps secret values in `Secret`. Values of `env` and `headers` are secret by default, because their names are no
 * reliable guide. An argument or URL is secret only if it looks like one.
 */
export function markSecrets({ args, env, url, headers }: Server): Record<string, unknown> {
  return {
    args: args?.map((word, at) => markArgument(word, args[at - 1] ?? '')),
    env: env && markValues(env),
    url: url && holdsSecret(url) ? new Secret('URL', url) : url,
    headers: headers && markValues(headers),
  };
}

function markValues(values: Record<string, string>): Record<string, string | Secret> {
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => {
      const isHarmless = HARMLESS.test(value) && !SECRET_NAME.test(name);
      return [name, isReference(value) || isHarmless ? value : new Secret(name, value)];
    }),
  );
}

function markArgument(word: string, before: string): string | Secret {
  if (isReference(word)) return word;
  if (/^-[\w-]+$/.test(before) && SECRET_NAME.test(before) && !word.startsWith('-')) return new Secret(before, word);
  const [, name = '', value = ''] = /^([\w-]+)[=:](?!\/\/)\s*(.+)/s.exec(word) ?? [];
  if (SECRET_NAME.test(name)) return isReference(value) ? word : new Secret(name, word);
  return holdsSecret(word) ? new Secret('ARGUMENT', word) : word;
}

/** Whether a value only refers to a variable, as `Bearer ${TOKEN}` does. */
function isReference(value: string): boolean {
  return value.includes('${') && /^(?:Bearer|Basic|Token)?[\s:]*$/i.test(value.replace(VARIABLE, ''));
}

function holdsSecret(written: string): boolean {
  const text = written.replace(VARIABLE, '');
  const hasLogin = /:\/\/[^/\s]*:[^\s]+@/.test(text);
  const hasNamedSecret = Array.from(text.matchAll(/([\w-]+)["']?\s*[=:]\s*["']?[^\s&;"'/]/g)).some(([, name = '']) =>
    SECRET_NAME.test(name),
  );
  const hasRandomWord = text.match(/[\w+-]{20,}/g)?.some((word) => (word.match(/\d[a-z]|[a-z]\d/gi)?.length ?? 0) >= 3);
  return hasLogin || hasNamedSecret || hasRandomWord === true || /^(?:sk-|gh[pousr]_|github_pat_|xox[a-z]-)/.test(text);
}
