/** Loads the commands' code, one chunk at a time, with the bytecode that the build has kept for it. */
import { openSync, readFileSync, readSync } from "node:fs";
import { Script } from "node:vm";

type Span = [start: number, length: number];
/** Where each chunk lies in `commands.js` and in `commands.bytecode`. */
export type ChunkIndex = Record<string, { source: Span; bytecode: Span }>;

type Module = { exports?: unknown };
type Load = (name: string) => unknown;
/** A chunk is one function expression around a CommonJS module. */
type Chunk = (module: Module, require: Load, moduleUrl: string) => void;

/** The chunks that have run, by name. */
export const loaded: Map<string, Module & { script: Script }> = new Map();

/** A server keeps its code when the package is upgraded under it. On Windows, an open file would stop the upgrade. */
function hold(path: string): (span: Span) => Buffer {
  const file = process.platform === "win32" ? readFileSync(path) : openSync(path, "r");
  return ([start, length]) => {
    if (typeof file !== "number") return file.subarray(start, start + length);
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(file, bytes, 0, length, start));
  };
}

/** `moduleUrl` stands for each chunk's `import.meta.url`. `outer` loads all that is no chunk. */
export function loadProgram(dist: string, moduleUrl: string, outer: Load): typeof import("./program.ts") {
  const index: ChunkIndex = JSON.parse(readFileSync(`${dist}/commands.json`, "utf8"));
  const sourceAt = hold(`${dist}/commands.js`);
  const bytecodeAt = hold(`${dist}/commands.bytecode`);
  const load: Load = (name) => {
    const spans = index[name];
    if (!spans) return outer(name);
    const known = loaded.get(name);
    if (known) return known.exports;
    // V8 ignores bytecode of another version, and compiles the source instead.
    const script = new Script(sourceAt(spans.source).toString("latin1"), {
      filename: name,
      cachedData: bytecodeAt(spans.bytecode),
    });
    const module: Module & { script: Script } = { script };
    loaded.set(name, module);
    (script.runInThisContext() as Chunk)(module, load, moduleUrl);
    return module.exports;
  };
  return load("./program.js") as typeof import("./program.ts");
}
