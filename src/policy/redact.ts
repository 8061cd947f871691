/** Keeps credentials out of answers, logs and errors. */

const HIDDEN = "REDACTED";
const SECRET_KEY =
  /token|secret|passw|pwd|credential|signature|session|cookie|authoriz|api[-_]?key|access[-_]?key|card|(^|[-_.[])(key|sig|code|auth|jwt|otp|pin|sid|pass|pw|cv[vc]|csrf|xsrf)($|[-_.\]])/i;
const JWT = /^eyJ[\w-]+\.[\w-]+\./;

/** Words that look like those of a secret's key, and are not. */
const HARMLESS = /discard|wildcard|(status|error|country|currency|language|postal|zip)[-_]code/gi;
/** The value of `code` in an API's error. */
const CONSTANT = /^"code"\s*:\s*"[A-Z]+(_[A-Z]+)+"$/;

export const isSecretKey = (key: string): boolean =>
  SECRET_KEY.test(key.replace(/([a-z])([A-Z])/g, "$1_$2").replace(HARMLESS, "_"));

const looksLikeToken = (value: string): boolean =>
  JWT.test(value) ||
  (/^[\w-]{32,}$/.test(value) && /\d/.test(value) && /[a-z]/i.test(value) && !/(-.*){3}/.test(value));

const redactPairs = (pairs: string): string =>
  pairs.replace(/(^|[?&#;])([^=?&#;]{1,100})=([^&#]+)/g, (pair, lead: string, key: string, value: string) =>
    isSecretKey(key) || looksLikeToken(value) ? `${lead}${key}=${HIDDEN}` : pair,
  );

export function redactUrl(url: string): string {
  const end = url.search(/[?#]|$/);
  return url.slice(0, end).replace(/^([a-z][\w+.-]*:\/\/)[^/]*@/i, `$1${HIDDEN}@`) + redactPairs(url.slice(end));
}

export const redactUrlsIn = (text: string): string =>
  text.replace(/\b(?:https?|wss?|socks5?):\/\/[^\s"'<>]+/gi, redactUrl);

/** Redacts a form, multipart or JSON body by the names of its fields. */
export function redactBody(body: string, isResponse = false): string {
  const hide = (match: string, lead: string, key: string): string =>
    isSecretKey(key) && !(isResponse && CONSTANT.test(match)) ? `${lead}"${HIDDEN}"` : match;
  if (/^[^\s{["]+$/.test(body)) return redactPairs(body);
  return body
    .replace(/("([^"\\]{1,100})"\s*:\s*)(?:"(?:[^"\\]|\\.)*"?|\d+)/g, hide)
    .replace(/(name="([^"]{1,100})"\r\n\r\n)[^\r]*/g, hide);
}

export const redactHeader = (name: string, value: string): string => (isSecretKey(name) ? HIDDEN : redactUrlsIn(value));
