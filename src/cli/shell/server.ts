/** Serves one shell session's commands on its socket, until it is closed or idle. */
import { statSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { explain, ignore, PortholeError } from "../../base/errors.ts";
import { listenAt, onMessage, sendMessage, socketFile } from "../../base/socket.ts";
import { deferred, within } from "../../base/time.ts";
import { anyTakenOver } from "../../gateway/watch/stage.ts";
import { fetchProgress, type Progress } from "../../install/progress.ts";
import type { Approver, Choice } from "../../session/guard/question.ts";
import { closeOnExit } from "../lifetime.ts";
import { parseCommand } from "./commands.ts";
import type { FromGateway, Invocation, Outcome, ToGateway } from "./protocol.ts";
import { ShellSession } from "./session.ts";

const WATCH_MS = 1_000;
/** How long the command that started this process has to reach it. */
const FIRST_COMMAND_SECONDS = 30;
const CLOSE_LIMIT_MS = 15_000;
const FAREWELL_LIMIT_MS = 2_000;

export class ShellServer {
  private readonly session: ShellSession;
  /** For each command under way, the end of its connection. */
  private readonly connections = new Set<Promise<void>>();
  private running = 0;
  private usedAt = Date.now();
  private stopListening: (() => void) | undefined;
  private closing: Promise<unknown> | undefined;
  private readonly exit = closeOnExit(async () => {
    await this.close();
    await within(FAREWELL_LIMIT_MS, Promise.all(this.connections));
  });

  constructor(
    private readonly folder: string,
    private readonly name: string,
  ) {
    this.session = new ShellSession(name);
  }

  async listen(): Promise<void> {
    const server = createServer((socket) => this.serve(socket));
    this.stopListening = await listenAt(this.folder, this.name, server);
    const ours = this.socketIdentity();
    setInterval(() => {
      if (anyTakenOver()) this.usedAt = Date.now();
      // With its socket gone, as when the home is deleted, no command can reach this process again.
      if (this.socketIdentity() !== ours) this.stopListening = undefined;
      if (!this.stopListening || this.idleSeconds >= (this.session.idleSeconds ?? FIRST_COMMAND_SECONDS)) this.end();
    }, WATCH_MS);
  }

  private get idleSeconds(): number {
    return this.running > 0 ? 0 : Math.floor((Date.now() - this.usedAt) / 1_000);
  }

  private socketIdentity(): string {
    const stats = statSync(socketFile(this.folder, this.name), { throwIfNoEntry: false });
    return `${stats?.ino} ${stats?.mtimeMs}`;
  }

  private end(): void {
    this.exit(0);
  }

  private close(): Promise<unknown> {
    this.stopListening?.();
    this.stopListening = undefined;
    this.closing ??= within(CLOSE_LIMIT_MS, this.session.close().catch(ignore));
    return this.closing;
  }

  private serve(socket: Socket): void {
    const gone = deferred();
    let reply = deferred<Choice>();
    socket.on("error", ignore).once("close", () => {
      this.connections.delete(gone.promise);
      gone.resolve();
    });
    const approver: Approver = (question) => {
      reply = deferred();
      sendMessage(socket, { question } satisfies FromGateway);
      return reply.promise;
    };
    onMessage<ToGateway>(socket, async (message) => {
      if (typeof message === "object" && "choice" in message) return reply.resolve(message.choice);
      if (this.closing) return void socket.destroy();
      this.connections.add(gone.promise);
      if (typeof message === "object") return this.answer(socket, message.run, approver);
      const state = { ...this.session.state, running: this.running, idleSeconds: this.idleSeconds };
      if (message === "close") await this.shut();
      sendMessage(socket, state);
    });
  }

  /** Resolves when the browser has ended. The process follows, once its answers are out. */
  private async shut(): Promise<void> {
    this.end();
    await this.close();
  }

  private async answer(socket: Socket, invocation: Invocation, approver: Approver): Promise<void> {
    const send = (message: FromGateway): void => sendMessage(socket, message);
    const relay = (progress?: Progress): void => send({ progress: progress ?? null });
    const cancellation = new AbortController();
    socket.once("close", () => cancellation.abort());
    send("taken");
    fetchProgress.on("progress", relay).on("end", relay);
    this.running++;
    const outcome = await this.run(invocation, cancellation.signal, approver).catch(
      (error): Outcome => ({
        text: explain(error),
        error: error instanceof PortholeError ? error.code : "crashed",
        files: [],
      }),
    );
    this.running--;
    this.usedAt = Date.now();
    fetchProgress.off("progress", relay).off("end", relay);
    // A first command that failed leaves no session behind, so that it can be tried again with other options.
    if (!this.session.begun && this.running === 0) await this.shut();
    send({ outcome });
  }

  private async run(invocation: Invocation, signal: AbortSignal, approver: Approver): Promise<Outcome> {
    const { session, name } = this;
    const { build, words, canAsk } = invocation;
    if (build !== BUILD && words[0] !== "close")
      throw session.mismatch(`is served by Porthole ${BUILD}, and this command is ${build}`);
    const command = parseCommand(words);
    if (command.tool.name !== "browser_close")
      return session.run(command, invocation, { signal, approver: canAsk ? approver : undefined });
    const text = session.begun || this.running > 1 ? `Closed the session "${name}".` : `No session "${name}" is open.`;
    await this.shut();
    return { text, files: [] };
  }
}
