/** Builds `dist/`. Libraries are bundled, because finding and loading their files would delay every start. */
import { createHash } from "node:crypto";
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type BuildOptions, build, type Metafile } from "esbuild";
import { namesOf } from "../src/cli/shell/commands.ts";
import { ALL_TOOLS } from "../src/tools/catalog.ts";
import { buildCommands } from "./commands.ts";
import { writeDeclarations } from "./declarations.ts";
import { leanSdk } from "./lean-sdk.ts";

const root = join(import.meta.dirname, "..");
const manifest = (folder: string): { name: string; version: string } =>
  JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8"));

async function pageScript(entry: string): Promise<string> {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    bundle: true,
    minify: true,
    target: "es2023",
    outdir: "dist",
    write: false,
  });
  return JSON.stringify(outputFiles[0]?.text);
}

function sourceDigest(): string {
  const files = readdirSync(join(root, "src"), { recursive: true, withFileTypes: true }).filter((each) =>
    each.isFile(),
  );
  const digest = createHash("sha256");
  for (const path of files.map(({ parentPath, name }) => join(parentPath, name)).sort())
    digest.update(readFileSync(path));
  return digest.digest("hex").slice(0, 8);
}

function licencesOf(metafiles: Metafile[]): string {
  const folders = new Set(
    metafiles
      .flatMap(({ inputs }) => Object.keys(inputs))
      .flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
  );
  const notices = [...folders].sort().map((folder) => {
    const file = readdirSync(join(root, folder)).find((name) => /^licen[cs]e/i.test(name));
    if (!file) throw new Error(`${folder} has no licence file.`);
    const { name, version } = manifest(folder);
    return `${name} ${version}\n\n${readFileSync(join(root, folder, file), "utf8")}`;
  });
  return notices.join(`\n${"-".repeat(80)}\n`);
}

const REQUIRE =
  'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);';

const shared = {
  absWorkingDir: root,
  outdir: "dist",
  bundle: true,
  platform: "node",
  target: "node20.19",
  // playwright-core reads files of its own at run time. The others are optional speed-ups of ws.
  external: ["playwright-core", "bufferutil", "utf-8-validate"],
  plugins: [leanSdk],
  metafile: true,
  minify: true,
  sourcemap: "linked",
  sourcesContent: false,
  define: {
    VERSION: JSON.stringify(manifest(".").version),
    BUILD: JSON.stringify(`${manifest(".").version}+${sourceDigest()}`),
    TOOL_COMMANDS: JSON.stringify(ALL_TOOLS.flatMap(namesOf).join()),
    ISOLATED_SCRIPT: await pageScript("src/injected/main.ts"),
    HOOK_SCRIPT: await pageScript("src/injected/hook.ts"),
    VIEWER_SCRIPT: await pageScript("src/viewer/page/main.ts"),
    VIEWER_STYLE: await pageScript("src/viewer/page/style.css"),
    GECKO_MAIN_SCRIPT: await pageScript("src/injected/gecko/main.ts"),
    GECKO_CONTENT_SCRIPT: await pageScript("src/injected/gecko/content.ts"),
  },
} satisfies BuildOptions;

rmSync(join(root, "dist"), { recursive: true, force: true });
const results = await Promise.all([
  // One small file. As CommonJS, it spares Node the start of its module loader.
  build({
    ...shared,
    entryPoints: { cli: "src/cli/main.ts" },
    format: "cjs",
    banner: { js: 'const moduleUrl = require("node:url").pathToFileURL(__filename).href;' },
    define: { ...shared.define, "import.meta.url": "moduleUrl" },
  }),
  buildCommands(shared, join(root, "dist")),
  build({
    ...shared,
    entryPoints: { index: "src/index.ts" },
    outExtension: { ".js": ".mjs" },
    format: "esm",
    splitting: true,
    banner: { js: REQUIRE },
  }),
]);
writeFileSync(join(root, "dist/THIRD-PARTY-LICENSES.txt"), licencesOf(results.map(({ metafile }) => metafile)));
writeFileSync(join(root, "dist/package.json"), JSON.stringify({ type: "commonjs" }));
writeDeclarations(join(root, "src"), join(root, "dist/types"));
writeFileSync(join(root, "dist/types/package.json"), JSON.stringify({ type: "module" }));
chmodSync(join(root, "dist/cli.js"), 0o755);
