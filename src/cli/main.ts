#!/usr/bin/env node
/** The `porthole` command. A tool's command goes to its session at once, and each other one loads only its own code. */
import { readCommandLine } from "./shell/line.ts";

const line = readCommandLine(process.argv.slice(2), process.env);
if (!line.help && TOOL_COMMANDS.split(",").includes(line.words[0] ?? ""))
  void import("./shell/client.ts").then(({ runInSession }) => runInSession(line));
else
  void import("./bundle.ts").then(({ loadProgram }) =>
    loadProgram(__dirname, import.meta.url, require).run(process.argv),
  );
