/** Fetches Camoufox from its GitHub releases, and its launcher from npm. */
import { createHash } from "node:crypto";
import { constants, createReadStream, existsSync } from "node:fs";
import { chmod, readdir, rename, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import * as z from "zod";
import { messageOf, PortholeError } from "../../base/errors.ts";
import { CACHE, camoufoxStore, PROGRAM } from "../camoufox.ts";
import { fetchProgress } from "../progress.ts";
import type { Fetched } from "../store.ts";
import { exclusively, install } from "./fetch.ts";
import { download, type Job, request, run } from "./job.ts";

const GITHUB = "https://api.github.com";
const SYSTEMS: Partial<Record<NodeJS.Platform, string>> = { linux: "lin", darwin: "mac", win32: "win" };
const PROCESSORS: Partial<Record<NodeJS.Architecture, string>> = { x64: "x86_64", arm64: "arm64", ia32: "i686" };

/** sql.js stands in for the launcher's SQLite addon, whose installation would download an unchecked binary. */
export const launcherPackages = (nodeVersion: string): Record<string, string> => ({
  "camoufox-js": Number.parseInt(nodeVersion, 10) >= 22 ? "0.12.0" : "0.10.2",
  "sql.js": "1.13.0",
});

const Asset = z.object({ name: z.string(), browser_download_url: z.url(), digest: z.string().nullish() });
type Asset = z.infer<typeof Asset>;
const Releases = z.array(z.object({ draft: z.boolean(), prerelease: z.boolean(), assets: z.array(Asset) }));

export interface CamoufoxRequest {
  home: string;
  signal?: AbortSignal;
  github?: string;
}

async function newestAsset(api: string, repository: string, name: RegExp, job: Job): Promise<Asset> {
  const releases = Releases.parse(await (await request(`${api}/repos/${repository}/releases`, "GET", job)).json());
  const assets = releases.flatMap(({ draft, prerelease, assets }) => (draft || prerelease ? [] : assets));
  const asset = assets.find((each) => name.test(each.name));
  if (!asset) throw new Error(`${repository} has no release for this system.`);
  return asset;
}

/** Gives the path of the file, once its SHA-256 is the one that the release states. */
async function downloadChecked({ name, browser_download_url: url, digest }: Asset, job: Job): Promise<string> {
  const stated = /^sha256:([\da-f]{64})$/i.exec(digest ?? "")?.[1]?.toLowerCase();
  if (!stated) throw new Error(`The release states no SHA-256 for ${name}, so it was not downloaded.`);
  const path = join(job.work, "download");
  await download(url, path, `Downloading ${name}`, job);
  const hash = createHash("sha256");
  await pipeline(createReadStream(path), hash);
  if (hash.digest("hex") !== stated) throw new Error(`The SHA-256 of ${name} is not the one that its release states.`);
  return path;
}

/** A later entry, or a file of ours, would be written through a link to wherever it leads. */
function refuseLink({ fileName, externalFileAttributes }: { fileName: string; externalFileAttributes: number }): void {
  if (((externalFileAttributes >>> 16) & constants.S_IFMT) === constants.S_IFLNK)
    throw new Error(`Its archive holds a symbolic link, ${JSON.stringify(fileName)}.`);
}

async function unzip(archive: string, dir: string): Promise<void> {
  const { extractZip } = createRequire(import.meta.url)("playwright-core/lib/coreBundle").utils;
  await extractZip(archive, { dir, onEntry: refuseLink });
  // The archives do not say which of their files are programs.
  for (const entry of await readdir(dir, { recursive: true, withFileTypes: true }))
    await chmod(join(entry.parentPath, entry.name), 0o755);
}

async function installLauncher(root: string, dependencies: object, job: Job): Promise<void> {
  fetchProgress.emit("progress", { message: "Installing Camoufox's launcher" });
  await writeFile(join(root, "package.json"), JSON.stringify({ private: true, dependencies }));
  const args = ["install", "--ignore-scripts", "--legacy-peer-deps", "--no-audit", "--no-fund"];
  // On Windows npm is a batch file.
  const [npm, ...before] = process.platform === "win32" ? (["cmd", "/c", "npm"] as const) : (["npm"] as const);
  await run(npm, [...before, ...args], { ...job, work: root });
}

const failure =
  (what: string, signal: AbortSignal | undefined) =>
  (cause: unknown): never => {
    if (signal?.aborted) throw new PortholeError("cancelled", `The download of ${what} was cancelled.`);
    throw new PortholeError("launch", `${what} could not be fetched. ${messageOf(cause)}`, { cause });
  };

export function fetchCamoufox({ home, signal, github = GITHUB }: CamoufoxRequest): Promise<Fetched> {
  const store = camoufoxStore(home);
  const name = new RegExp(
    `^camoufox-([\\d.]+)-([\\w.]+)-${SYSTEMS[process.platform]}\\.${PROCESSORS[process.arch]}\\.zip$`,
  );
  const packages = launcherPackages(process.versions.node);
  return exclusively(store, signal, async (job) => {
    const asset = await newestAsset(github, "daijro/camoufox", name, job);
    const [, version, release] = name.exec(asset.name) ?? [];
    return install(store, job, "github", {
      version: `camoufox-${version}-${release}+${packages["camoufox-js"]}`,
      async unpack(root) {
        const browser = join(root, CACHE);
        await unzip(await downloadChecked(asset, job), browser);
        if (!existsSync(join(browser, PROGRAM))) throw new Error(`${asset.name} does not hold ${PROGRAM}.`);
        // Without this, the launcher would fetch a browser of its own.
        await writeFile(join(browser, "version.json"), JSON.stringify({ version, release }));
        await installLauncher(root, packages, job);
        return { program: join(CACHE, PROGRAM) };
      },
    });
  }).catch(failure("Camoufox", signal));
}

/** The table of places by address that `geoip` needs, which the launcher would fetch unchecked. */
export async function fetchPlaces(folder: string, { home, signal, github = GITHUB }: CamoufoxRequest): Promise<void> {
  const path = join(folder, CACHE, "GeoLite2-City.mmdb");
  if (existsSync(path)) return;
  await exclusively(camoufoxStore(home), signal, async (job) => {
    if (existsSync(path)) return;
    await rename(
      await downloadChecked(await newestAsset(github, "P3TERX/GeoLite.mmdb", /-City\.mmdb$/, job), job),
      path,
    );
  }).catch(failure("The database for browser.camoufox.geoip", signal));
}
