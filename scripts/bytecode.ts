/** Makes V8 bytecode ahead of time. V8 would otherwise compile each function in the call that first needs it. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deserialize, setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { build } from "esbuild";
import { connect } from "../demo/client.ts";

export function wholeBytecode(source: string, filename: string): Buffer {
  setFlagsFromString("--no-lazy");
  const script = new Script(source, { filename });
  setFlagsFromString("--lazy");
  return script.createCachedData();
}

/** For each chunk, the bytecode of what `porthole mcp` runs as it starts, from running it once with no browser. */
export async function bytecodeOfTrial(dist: string): Promise<Map<string, Buffer>> {
  const home = mkdtempSync(join(tmpdir(), "porthole-build-"));
  const [recorder, record] = [join(home, "record.cjs"), join(home, "record")];
  const contents = `import { writeFileSync } from "node:fs";
    import { serialize } from "node:v8";
    import { loaded, loadProgram } from "../src/cli/bundle.ts";
    const bytecodes = () => new Map([...loaded].map(([name, { script }]) => [name, script.createCachedData()]));
    process.on("exit", () => writeFileSync(${JSON.stringify(record)}, serialize(bytecodes())));
    loadProgram(${JSON.stringify(dist)}, "", require).run(["node", "porthole", "mcp"]);`;
  await build({
    stdin: { contents, resolveDir: import.meta.dirname },
    outfile: recorder,
    bundle: true,
    platform: "node",
  });
  writeFileSync(
    join(home, "config.yaml"),
    "browser:\n  viewport: 1280x720\npermissions:\n  deny: [Browser(example.com)]\n",
  );
  // Node stands in for the browser, and fails to start as one.
  const env = { PORTHOLE_HOME: home, CHROME_PATH: process.execPath };
  const { client, call } = await connect({ command: process.execPath, args: [recorder], env });
  await client.listTools();
  await call("browser_navigate", { url: "http://localhost/" });
  await client.close();
  const bytecodes = deserialize(readFileSync(record));
  rmSync(home, { recursive: true });
  return bytecodes;
}
