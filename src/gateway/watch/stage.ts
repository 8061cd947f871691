/** The socket by which viewers reach the sessions of this process. Until one connects, nothing is sent or drawn. */
import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { createServer } from "node:net";
import { ignore } from "../../base/errors.ts";
import { listenAt, socketFile } from "../../base/socket.ts";
import type { News } from "../../base/watch.ts";
import { watchFolder } from "../../egress/own-ports.ts";
import { Spectator } from "./spectator.ts";
import type { Watched } from "./watched.ts";

/** Pages change their addresses, open tabs and show dialogs between calls too. */
const REFRESH_MS = 250;

const stages = new Map<string, Stage>();

export class Stage {
  readonly sessions = new Map<string, Watched>();
  private readonly name = `${process.pid}-${randomBytes(3).toString("hex")}`;
  private readonly spectators = new Set<Spectator>();
  private readonly stop: () => void;
  private timer: NodeJS.Timeout | undefined;
  private count = 0;

  constructor(private readonly home: string) {
    const folder = watchFolder(home);
    const server = createServer((socket) => {
      const spectator = new Spectator(socket.unref().on("error", ignore), this.sessions);
      this.spectators.add(spectator);
      this.timer ??= setInterval(() => this.refresh(), REFRESH_MS).unref();
      socket.once("close", () => {
        this.spectators.delete(spectator);
        if (this.isWatched) return;
        clearInterval(this.timer);
        this.timer = undefined;
      });
    });
    // A home that cannot be written to costs the viewer, not the session.
    const listening = listenAt(folder, this.name, server.unref()).catch(ignore);
    const removeFile = (): void => rmSync(socketFile(folder, this.name), { force: true });
    process.once("exit", removeFile);
    this.stop = (): void => {
      process.off("exit", removeFile);
      void listening.then((close) => close?.()).catch(ignore);
    };
  }

  get isWatched(): boolean {
    return this.spectators.size > 0;
  }

  add(session: Watched): string {
    const id = `${this.name}/${++this.count}`;
    this.sessions.set(id, session);
    this.refresh();
    return id;
  }

  remove(id: string): void {
    if (!this.sessions.delete(id)) return;
    this.tell({ id, type: "gone" });
    if (this.sessions.size > 0) return;
    stages.delete(this.home);
    for (const spectator of this.spectators) spectator.dismiss();
    this.stop();
  }

  tell(news: News): void {
    for (const spectator of this.spectators) spectator.send(news);
    this.refresh();
  }

  refresh(): void {
    for (const spectator of this.spectators) spectator.refresh();
  }
}

/** Whether a person has one of this process's sessions. */
export const anyTakenOver = (): boolean =>
  [...stages.values()].some(({ sessions }) => [...sessions.values()].some(({ takeover }) => takeover));

export function stageOf(home: string): Stage {
  const stage = stages.get(home) ?? new Stage(home);
  stages.set(home, stage);
  return stage;
}
