/** Spares the start of the MCP SDK what Porthole does not use. It declares hundreds of schemas, and needs a few dozen. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "esbuild";
import ts from "typescript";

const IMPORT = `import { lazily } from ${JSON.stringify(join(import.meta.dirname, "../src/base/lazily.ts"))};`;

/** A constant of a module, or of one of the functions that declare a revision's schemas. */
function isSchema(node: ts.Node): node is ts.VariableDeclaration & { initializer: ts.Expression } {
  if (!ts.isVariableDeclaration(node) || !node.initializer || !ts.isCallExpression(node.initializer)) return false;
  const scope = node.parent.parent.parent;
  const declares =
    ts.isFunctionDeclaration(scope.parent ?? scope) && /^function build(\$\d+)?\(\)/.test(scope.parent.getText());
  return /^[A-Z]\w*Schema(\$\d+)?$/.test(node.name.getText()) && (ts.isSourceFile(scope) || declares);
}

function withLazySchemas(source: string): string {
  const pieces: string[] = [];
  let done = 0;
  const visit = (node: ts.Node): void => {
    if (!isSchema(node)) return void ts.forEachChild(node, visit);
    const { initializer } = node;
    pieces.push(source.slice(done, initializer.getStart()), `/* @__PURE__ */ lazily(() => ${initializer.getText()})`);
    done = initializer.end;
  };
  visit(ts.createSourceFile("sdk.js", source, ts.ScriptTarget.Latest, true));
  return done === 0 ? source : IMPORT + pieces.join("") + source.slice(done);
}

/** The SDK's other validator, since Ajv is slow to load. Only calls that Porthole does not make would use either. */
const SHIMS = `export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from "@modelcontextprotocol/server/validators/cf-worker";
  export { default as process } from "node:process";`;

export const leanSdk: Plugin = {
  name: "lean-sdk",
  setup({ onLoad }): void {
    onLoad({ filter: /@modelcontextprotocol.server.dist.shimsNode\.mjs$/ }, () => ({ contents: SHIMS }));
    onLoad({ filter: /@modelcontextprotocol.(core|server).dist.*\.mjs$/ }, ({ path }) => ({
      contents: withLazySchemas(readFileSync(path, "utf8")),
    }));
  },
};
