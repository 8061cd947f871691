/** Saved public pages for the tests and the benchmark. Their text is their publishers', so they live outside the project. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import type { RequestListener } from "node:http";
import { join } from "node:path";

const folder = process.env.PORTHOLE_PAGES ?? join(import.meta.dirname, "../../shared/pages");

export const savedPages: { name: string; path: string }[] = (existsSync(folder) ? readdirSync(folder) : [])
  .filter((name) => name.endsWith(".html"))
  .map((name) => ({ name, path: join(folder, name) }));

/** The policy keeps the browser from asking the pages' own hosts for their images. */
export function servePage(path: string, tail = ""): RequestListener {
  const html = Buffer.concat([readFileSync(path), Buffer.from(tail)]);
  const headers = {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": "default-src 'unsafe-inline' data:",
  };
  return (_, response) => response.writeHead(200, headers).end(html);
}
