/** A private Xvfb display, on which a browser has a real window that no one sees. */

import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { ignore, PortholeError } from "../base/errors.ts";
import { within } from "../base/time.ts";
import { screenFor } from "../config/screen.ts";
import type { Settings } from "../config/settings.ts";
import { findOnPath } from "./find.ts";
import { browserUser, handOver, type RunFolder } from "./run-folder.ts";

const START_LIMIT_MS = 20_000;
const ANY_HOST = 0xffff;
/** Xvfb ends when the pipe from Porthole closes, however Porthole ends. */
const UNTIL_INPUT_ENDS = 'exec 4<&0; (read -r _ <&4; kill $$) >/dev/null 2>&1 3>&- & exec "$@"';

export interface Display {
  env: { DISPLAY: string; XAUTHORITY: string };
  close(): Promise<void>;
}

/** One Xauthority entry: a family, then address, display number, method and key, each after its length. */
function authority(): Buffer {
  const short = (value: number): Buffer => Buffer.of(value >> 8, value & 0xff);
  const fields = [Buffer.of(), Buffer.of(), Buffer.from("MIT-MAGIC-COOKIE-1"), randomBytes(16)];
  return Buffer.concat([short(ANY_HOST), ...fields.flatMap((field) => [short(field.length), field])]);
}

export async function startDisplay(settings: Settings, run: RunFolder): Promise<Display> {
  if (process.platform !== "linux")
    throw new PortholeError("launch", "browser.headless: virtual works only on Linux. Set it to true or false.");
  const xvfb = findOnPath("Xvfb");
  if (!xvfb) {
    throw new PortholeError(
      "launch",
      "browser.headless: virtual needs Xvfb. Install it: sudo apt-get install xvfb (Fedora: sudo dnf install xorg-x11-server-Xvfb)",
    );
  }
  const XAUTHORITY = join(run.path, "Xauthority");
  writeFileSync(XAUTHORITY, authority(), { mode: 0o600 });
  handOver(XAUTHORITY);
  const { width, height } = screenFor(settings.viewport);
  // With -displayfd, Xvfb takes the first free number itself, and tells it when it is ready.
  const options = ["-displayfd", "3", "-auth", XAUTHORITY, "-nolisten", "tcp", "-screen", "0", `${width}x${height}x24`];
  const child = spawn("/bin/sh", ["-c", UNTIL_INPUT_ENDS, "sh", xvfb, ...options], {
    ...browserUser,
    cwd: "/",
    env: { PATH: process.env.PATH },
    stdio: ["pipe", "ignore", "pipe", "pipe"],
    detached: true,
  });
  const exited = once(child, "exit").then(ignore, ignore);
  const said = text(child.stderr as Readable).catch(() => "");
  const close = async (): Promise<void> => {
    child.stdin?.destroy();
    await exited;
  };
  const number = await within(START_LIMIT_MS, text(child.stdio[3] as Readable));
  if (number?.trim()) return { env: { DISPLAY: `:${number.trim()}`, XAUTHORITY }, close };
  await close();
  throw new PortholeError("launch", `Xvfb did not start. It said: ${(await said).trim().slice(-500)}`);
}
