/** Builds the commands as the chunks that `src/cli/bundle.ts` loads. Only a script can have bytecode, not a module. */
import { mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { type BuildOptions, build, type Metafile, transform } from "esbuild";
import type { ChunkIndex } from "../src/cli/bundle.ts";
import { bytecodeOfTrial, wholeBytecode } from "./bytecode.ts";

interface Chunk {
  name: string;
  source: Buffer;
  bytecode: Buffer;
}

/** ASCII is read many times faster, and esbuild leaves other characters in regular expressions. */
const inAscii = (code: string): string =>
  code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

function writeChunks(dist: string, chunks: Chunk[]): void {
  const index: ChunkIndex = {};
  let [sourceAt, bytecodeAt] = [0, 0];
  for (const { name, source, bytecode } of chunks) {
    index[name] = { source: [sourceAt, source.length], bytecode: [bytecodeAt, bytecode.length] };
    sourceAt += source.length;
    bytecodeAt += bytecode.length;
  }
  mkdirSync(dist, { recursive: true });
  writeFileSync(join(dist, "commands.json"), JSON.stringify(index));
  writeFileSync(join(dist, "commands.js"), Buffer.concat(chunks.map(({ source }) => source)));
  writeFileSync(join(dist, "commands.bytecode"), Buffer.concat(chunks.map(({ bytecode }) => bytecode)));
}

export async function buildCommands(shared: BuildOptions, dist: string): Promise<{ metafile: Metafile }> {
  // esbuild splits only modules, so each chunk is made a script afterwards.
  const { metafile, outputFiles } = await build({
    ...shared,
    entryPoints: { program: "src/cli/program.ts" },
    format: "esm",
    splitting: true,
    define: { ...shared.define, "import.meta.url": "moduleUrl" },
    sourcemap: false,
    metafile: true,
    write: false,
  });
  const chunks: Chunk[] = [];
  for (const { path, text } of outputFiles) {
    const { target, minify } = shared;
    const { code } = await transform(text, { format: "cjs", target, minify, supported: { "dynamic-import": false } });
    const name = `./${basename(path)}`;
    const source = `(function (module, require, moduleUrl) { "use strict";\n${inAscii(code)}});\n`;
    const inputs = Object.keys(metafile.outputs[`${shared.outdir}/${basename(path)}`]?.inputs ?? {});
    // Little of a library ever runs, so its bytecode comes from the trial.
    const bytecode = inputs.every((input) => input.startsWith("src/")) ? wholeBytecode(source, name) : Buffer.of();
    chunks.push({ name, source: Buffer.from(source), bytecode });
  }
  writeChunks(dist, chunks);
  const tried = await bytecodeOfTrial(dist);
  writeChunks(
    dist,
    chunks.map((chunk) => ({ ...chunk, bytecode: tried.get(chunk.name) ?? chunk.bytecode })),
  );
  return { metafile };
}
