/** The benchmark's pages. They are generated, so that every run reads the same ones. */
import { createServer, type RequestListener } from "node:http";
import { savedPages, servePage } from "../demo/saved-pages.ts";
import { type Served, serve } from "../demo/serve.ts";

export const LAST_WORDS = "End of the page";

const WORDS =
  "harbour tide anchor chart beacon current vessel cargo pilot channel depth weather signal course berth rope keel the of and a to in is with for".split(
    " ",
  );

function prose(seed: number, count: number): string {
  return Array.from({ length: count }, (_, at) => WORDS[(seed * 31 + at * at * 7 + at) % WORDS.length]).join(" ");
}

const section = (at: number): string => `<section><h2>Part ${at}: ${prose(at, 3)}</h2>
  <div class="body"><p>${prose(at, 45)} <a href="/more/${at}">${prose(at + 1, 2)}</a> ${prose(at + 2, 40)} <em>${prose(at, 2)}</em>.</p>
  <p>${prose(at + 3, 70)}.</p><ul>${[1, 2, 3].map((n) => `<li><a href="/see/${at}/${n}">${prose(at + n, 3)}</a></li>`).join("")}</ul></div>
  ${at % 4 ? "" : `<table><tr><th>Name<th>Depth${[1, 2, 3, 4].map((n) => `<tr><td>${prose(at + n, 2)}<td>${at * n} m`).join("")}</table>`}</section>`;

const CONTROLS = `<p id="count">Pressed 0 times</p>
  <button onclick="count.textContent = 'Pressed ' + (window.presses = (window.presses ?? 0) + 1) + ' times'">Press</button>
  <label>Note <input oninput="echo.textContent = 'Noted: ' + this.value.slice(-40)"></label><p id="echo"></p>`;

export const pageOf = (body: string): string =>
  `<!doctype html><html lang="en"><meta charset="utf-8"><title>Pilot book</title><link rel="icon" href="data:,">
  <h1>Pilot book</h1>${CONTROLS}<main>${body}</main><footer>${LAST_WORDS}</footer>`;

/** A page of about this many bytes, with a button and a field at the top. */
export function article(bytes: number): string {
  let body = "";
  for (let at = 1; body.length < bytes; at++) body += section(at);
  return pageOf(body);
}

export const html =
  (text: string): RequestListener =>
  (_, response) =>
    response.setHeader("content-type", "text/html").end(text);

export function servePages(more: Record<string, RequestListener> = {}): Promise<Served> {
  const routes: Record<string, RequestListener> = {
    "/small": html(article(3_000)),
    "/medium": html(article(100_000)),
    "/large": html(article(1_000_000)),
    ...Object.fromEntries(savedPages.map(({ name, path }) => [`/${name}`, servePage(path)])),
    ...Object.fromEntries(
      savedPages.map(({ name, path }) => [
        `/ended/${name}`,
        servePage(path, `<!-- One ends inside a comment. --><p>${LAST_WORDS}</p>`),
      ]),
    ),
    ...more,
  };
  return serve(
    createServer((request, response) => {
      const route = routes[request.url?.split("?")[0] ?? ""];
      if (route) route(request, response);
      else response.writeHead(404).end();
    }),
  );
}
