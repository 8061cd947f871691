/**
 * `npm run bench`: the race; with `--crowd` many agents over HTTP; with `--scale` Porthole alone on tiny and huge pages;
 * with `--detectors` the verdicts of bot detectors.
 */
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { BROWSER as browser } from "../test/support/installed.ts";
import { chart } from "./chart.ts";
import { LIMIT, PEERS, PORTHOLE } from "./contenders.ts";
import { crowd } from "./crowd.ts";
import { detectors } from "./detectors.ts";
import { figure, machine, table } from "./measure.ts";
import { race, ratioOf } from "./race.ts";
import { scale } from "./scale.ts";

const { values } = parseArgs({
  options: {
    rounds: { type: "string", default: "5" },
    scale: { type: "boolean" },
    crowd: { type: "boolean" },
    detectors: { type: "boolean" },
    chart: { type: "string" },
  },
});
const rounds = Number(values.rounds);
if (!(rounds >= 1)) throw new Error("--rounds takes a number from 1.");
console.log(
  `${execFileSync(browser, ["--version"], { encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] }).trim()} (${browser}), ${machine()}\n`,
);

if (values.scale) {
  await scale(browser, rounds);
} else if (values.detectors) {
  await detectors(browser);
} else if (values.crowd) {
  await crowd(browser, rounds);
} else {
  const contenders = [PORTHOLE, ...PEERS, LIMIT];
  const results = await race(contenders, browser, rounds);
  const rows = [...results].map(([row, medians]) => [
    row,
    ...medians.map((each) => (each ? figure(each) : "")),
    `${ratioOf(medians).toFixed(1)}×`,
  ]);
  console.log(table([["Median", ...contenders.map(({ name }) => name), "Ratio"], ...rows]));
  if (values.chart) writeFileSync(values.chart, chart(results));
}
