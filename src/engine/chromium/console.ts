/** Turns console calls, uncaught errors and the browser's own complaints into messages. */
import type { Protocol } from "devtools-protocol";
import { isSecretKey } from "../../policy/redact.ts";
import { consoleText, levelOf, sourceOf } from "../console-text.ts";
import type { ConsoleMessage } from "../driver.ts";
import type { CdpSession } from "./connection.ts";
import { describeException } from "./frame.ts";

const DISCARD_EVERY = 500;
/** V8 cuts the values in a preview to this. */
const PREVIEW_LENGTH = 100;

function show({ value, description, preview, subtype, type }: Protocol.Runtime.RemoteObject, thrown = false): string {
  if (!preview || (subtype && subtype !== "array")) return description ?? (type === "undefined" ? type : String(value));
  const entries = preview.properties.map(({ name, value = "" }) => {
    // What the browser has cut could be most of a secret, and would not be known for one.
    const shown = value.length < PREVIEW_LENGTH && !(thrown && isSecretKey(name)) ? value : "…";
    return subtype ? shown : `${name}: ${shown}`;
  });
  const list = [...entries, ...(preview.overflow ? ["…"] : [])].join(", ");
  return subtype ? `[${list}]` : `{${list}}`;
}

export function watchConsole(
  session: CdpSession,
  stealth: boolean,
  emit: (message: ConsoleMessage, world?: number) => void,
): void {
  let count = 0;
  session.on("Runtime.consoleAPICalled", ({ type, args, stackTrace, executionContextId }) => {
    const [caller] = stackTrace?.callFrames ?? [];
    if (type !== "endGroup" && type !== "clear")
      emit(
        {
          level: levelOf(type),
          text: consoleText(args.map((each) => show(each))),
          source: sourceOf(caller?.url, caller?.lineNumber),
        },
        executionContextId,
      );
    // The browser keeps every logged object alive for us.
    if (++count % DISCARD_EVERY === 0) session.post("Runtime.discardConsoleEntries");
  });
  session.on("Runtime.exceptionThrown", ({ exceptionDetails: details }) =>
    emit(
      {
        level: "error",
        text: `Uncaught ${details.exception?.preview ? show(details.exception, true) : describeException(details)}`,
        source: sourceOf(details.url, details.lineNumber),
      },
      details.executionContextId,
    ),
  );
  session.on("Log.entryAdded", ({ entry: { level, text, url, lineNumber, source } }) => {
    if (source === "worker" || url?.endsWith("/favicon.ico") || level === "verbose") return;
    // How the guard fails a request is no concern of the reader's.
    const told = text.replace(/net::ERR_RESPONSE_HEADERS_MULTIPLE_CONTENT_LENGTH/, "net::ERR_FAILED");
    emit({ level: levelOf(level), text: told, source: sourceOf(url, lineNumber) });
  });
  session.post("Log.enable");
  if (!stealth) return;
  // Deprecated, but it gives the text alone, and so inspects nothing. It does not tell of uncaught errors.
  session.on("Console.messageAdded", ({ message: { level, text, url, line } }) =>
    emit({ level: levelOf(level), text, source: sourceOf(url, line && line - 1) }),
  );
  session.post("Console.enable");
}
