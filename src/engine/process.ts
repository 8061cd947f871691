/** A browser's process, of any engine: its user, folder, environment and box, and its end. */
import { type ChildProcess, spawn } from "node:child_process";
import { chmodSync, copyFileSync, existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { ignore, messageOf, PortholeError } from "../base/errors.ts";
import { within } from "../base/time.ts";
import type { Settings } from "../config/settings.ts";
import { boxArguments, displaySockets } from "../install/box.ts";
import type { Display } from "../install/display.ts";
import type { Program } from "../install/obtain.ts";
import type { Profile } from "../install/profile.ts";
import { browserUser, handOver, RunFolder, type Runnable, sweepRunFolders } from "../install/run-folder.ts";

const START_LIMIT_MS = 30_000;
const MAX_OUTPUT_LENGTH = 8_000;
const EXIT_LIMIT_MS = 5_000;
const INHERITED =
  /^(PATH|LANG|LANGUAGE|LC_\w+|TZ|LD_LIBRARY_PATH|FONTCONFIG_\w+|SYSTEMROOT|WINDIR|LOCALAPPDATA|PROGRAMFILES)$/i;
const IN_BOX: NodeJS.ProcessEnv = {
  PATH: "/usr/bin:/bin",
  LD_LIBRARY_PATH: undefined,
  FONTCONFIG_FILE: undefined,
  FONTCONFIG_PATH: undefined,
};
const FOR_DISPLAY = /^(DISPLAY|WAYLAND_DISPLAY|XDG_RUNTIME_DIR|XDG_SESSION_TYPE)$/;

/** The browser gets none of our secrets, and a home of its own, so that it leaves nothing in the user's. */
export function environmentFor(settings: Settings, home: string): NodeJS.ProcessEnv {
  const onUsersDisplay = !settings.headless && !settings.virtualDisplay;
  const kept = Object.entries(process.env).filter(
    ([name]) => INHERITED.test(name) || (onUsersDisplay && FOR_DISPLAY.test(name)),
  );
  const env: NodeJS.ProcessEnv = {
    ...Object.fromEntries(kept),
    HOME: process.platform === "darwin" ? homedir() : home,
    TMPDIR: home,
    TEMP: home,
    TMP: home,
  };
  const authority = process.env.XAUTHORITY ?? join(homedir(), ".Xauthority");
  if (onUsersDisplay && existsSync(authority)) {
    env.XAUTHORITY = join(home, ".Xauthority");
    copyFileSync(authority, env.XAUTHORITY);
    chmodSync(env.XAUTHORITY, 0o600);
    handOver(env.XAUTHORITY);
  }
  return env;
}

/** Words a start that failed, from what the browser printed. */
export function startError(program: string, output: string, advice: string): PortholeError {
  const fix = /Missing X server|\$DISPLAY|no DISPLAY|cannot open display/i.test(output)
    ? "There is no display for its window. Leave out --headed."
    : advice;
  const said = output.trim().split("\n").slice(-4).join("\n");
  return new PortholeError("launch", `${program} did not start. ${fix}${said ? `\nIt said: ${said}` : ""}`);
}

export interface Places {
  run: RunFolder;
  program: Runnable;
  /** The browser's own profile, and its home. */
  userData: string;
  home: string;
}

export interface Recipe {
  /** The path of bubblewrap, to run the browser inside it. */
  bubblewrap: string | undefined;
  command(places: Places): Promise<{ args: string[]; env?: NodeJS.ProcessEnv }>;
}

/** How to abandon each browser that has not ended. One listener serves them all, however many agents there are. */
const unended = new Set<() => void>();
const abandonAll = (): void => {
  for (const abandon of unended) abandon();
};

/** Its descriptors 3 and 4 are pipes, for a protocol. */
export class BrowserProcess {
  readonly exited: Promise<void>;
  /** It has exited, and what it left has been cleared. */
  readonly ended: Promise<void>;
  /** Asks the browser to exit in order. Only then do a named profile's cookies and storage reach the disk. */
  askToQuit: (() => void) | undefined;
  running = true;
  private output = "";
  private ending: Promise<void> | undefined;

  static async start(settings: Settings, found: Program, { bubblewrap, command }: Recipe): Promise<BrowserProcess> {
    const run = new RunFolder();
    let profile: Profile | undefined;
    let display: Display | undefined;
    try {
      const program = run.runnable(found);
      if (settings.virtualDisplay) display = await (await import("../install/display.ts")).startDisplay(settings, run);
      if (settings.profile)
        profile = await (await import("../install/profile.ts")).openProfile(settings.home, settings.profile, run);
      const userData = profile?.path ?? run.subfolder("profile");
      const places = { run, program, userData, home: run.subfolder("home") };
      const own = await command(places);
      const env = {
        ...environmentFor(settings, places.home),
        ...(bubblewrap && IN_BOX),
        ...program.env,
        ...own.env,
        ...display?.env,
      };
      const outside = (path: string): boolean => !path.startsWith(`${run.path}/`);
      const box = {
        readable: [program.root, ...displaySockets(env)].filter(outside),
        writable: [run.path, userData].filter(outside),
      };
      const [file = "", ...args] = [
        ...(bubblewrap ? [bubblewrap, ...boxArguments(box)] : []),
        program.path,
        ...own.args,
      ];
      const child = spawn(file, args, {
        ...browserUser,
        cwd: run.path,
        env,
        stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
        detached: process.platform !== "win32", // A process group of its own, to end it whole.
      });
      return new BrowserProcess(child, places, profile, display);
    } catch (error) {
      await display?.close();
      await profile?.release().catch(ignore);
      run.remove();
      throw error;
    }
  }

  private constructor(
    readonly child: ChildProcess,
    readonly places: Places,
    private readonly profile: Profile | undefined,
    private readonly display: Display | undefined,
  ) {
    child.stderr?.on("data", (chunk) => {
      if (this.output.length < MAX_OUTPUT_LENGTH) this.output += chunk;
    });
    this.exited = new Promise<void>((resolve) => {
      child.once("exit", () => resolve());
      child.once("error", (error) => {
        this.output += messageOf(error);
        resolve();
      });
    }).then(() => {
      this.running = false;
    });
    this.ended = this.exited.then(() => this.end()).catch(ignore);
    if (unended.size === 0) process.once("exit", abandonAll);
    unended.add(this.abandon);
  }

  /** Waits for the browser's first answer. Without one, ends the process, and fails with what it printed. */
  async answered<T>(answer: Promise<T>, failure: (output: string) => Error): Promise<T> {
    const given = await within(START_LIMIT_MS, Promise.race([answer.catch(ignore), this.exited]));
    if (given) {
      sweepRunFolders().catch(ignore);
      return given;
    }
    // What it said last may still be on its way.
    await within(EXIT_LIMIT_MS / 10, finished(this.child.stderr as Readable).catch(ignore));
    await this.end();
    throw failure(this.output);
  }

  end(): Promise<void> {
    this.ending ??= (async () => {
      if (this.profile && this.askToQuit) {
        this.askToQuit();
        await within(EXIT_LIMIT_MS, this.exited);
      }
      this.kill();
      await this.exited;
      await this.display?.close();
      await this.profile?.release();
      if (unended.delete(this.abandon) && unended.size === 0) process.off("exit", abandonAll);
      this.places.run.remove();
    })();
    return this.ending;
  }

  private readonly abandon = (): void => {
    this.kill();
    this.places.run.remove();
  };

  private kill(): void {
    const { pid } = this.child;
    try {
      if (pid) process.kill(process.platform === "win32" ? pid : -pid, "SIGKILL");
    } catch {
      // It has gone already.
    }
  }
}
