/** Races Porthole and its peers on one browser binary, in interleaved rounds. */
import { countTokens } from "gpt-tokenizer";
import { CHECKOUT } from "../demo/checkout.ts";
import { savedPages } from "../demo/saved-pages.ts";
import { startShop } from "../demo/shop.ts";
import { Agent, type Contender, LIMIT } from "./contenders.ts";
import { median, timed } from "./measure.ts";
import { LAST_WORDS, servePages } from "./pages.ts";

/** For the rows that take only milliseconds, and so vary most. */
const REPEATS = 4;

const PAGES: Record<string, string> = { small: "a small page", medium: "a 100 kB page", large: "a 1 MB page" };

/** For each row, each contender's median: Porthole's first, and last the limit's, which is 0 where it has none. */
export type Results = Map<string, number[]>;

export async function race(contenders: Contender[], browser: string, rounds: number): Promise<Results> {
  const [pages, shop] = [await servePages(), await startShop()];
  const samples = new Map<string, number[][]>();
  const record = (row: string, { contender }: Pick<Agent, "contender">, value: number): void => {
    const lists = samples.get(row) ?? contenders.map(() => []);
    lists[contenders.indexOf(contender)]?.push(value);
    samples.set(row, lists);
  };
  let visits = 0;
  const open = (agent: Agent, page: string): Promise<string> =>
    agent.until(agent.contender.open(`${pages.origin}/${page}?${++visits}`), LAST_WORDS);

  async function checkOut(agent: Agent): Promise<void> {
    const { contender } = agent;
    const orders = shop.orders.length;
    await agent.until(contender.open(shop.origin), "Continue");
    for (const { role, name, text, shows } of CHECKOUT) {
      const ref = agent.ref(role, name);
      await agent.until(text ? contender.type(ref, text) : contender.click(ref), shows);
    }
    if (shop.orders.length !== orders + 1) throw new Error(`${contender.name} placed no order.`);
  }

  async function act(agent: Agent): Promise<void> {
    const { contender } = agent;
    await open(agent, "small");
    for (let press = 1; press <= REPEATS; press++) {
      if (contender !== LIMIT) {
        let answer = "";
        const click = async (): Promise<void> => {
          answer = await agent.until(contender.click(agent.ref("button", "Press")), `Pressed ${press} times`);
        };
        record("click and see, ms", agent, await timed(click));
        record("answer to a click, tokens", agent, countTokens(answer));
        const note = `Low water at berth ${press}`;
        record(
          "type and see, ms",
          agent,
          await timed(() => agent.until(contender.type(agent.ref("textbox", "Note"), note), `Noted: ${note}`)),
        );
      }
      const shoot = async (): Promise<void> => {
        if (!(await agent.connection.call(...contender.screenshot)).image)
          throw new Error(`${contender.name} gave no image.`);
      };
      record("screenshot, ms", agent, await timed(shoot));
    }
  }

  async function readRealPages(agent: Agent): Promise<void> {
    let ms = 0;
    for (const { name } of savedPages) ms += await timed(() => open(agent, `ended/${name}`));
    if (ms > 0) record(`open and read ${savedPages.length} real pages, ms`, agent, ms);
  }

  async function count(agent: Agent): Promise<void> {
    record("tool list, tokens", agent, countTokens(JSON.stringify((await agent.connection.client.listTools()).tools)));
    let tokens = 0;
    for (const { name } of savedPages) {
      await agent.until(agent.contender.open(`${pages.origin}/${name}`), "");
      tokens += countTokens(await agent.until(agent.contender.read, ""));
    }
    if (tokens > 0) record(`${savedPages.length} real pages whole, tokens`, agent, tokens);
  }

  const agents = new Set<Agent>();
  try {
    for (let round = 0; round < rounds; round++) {
      console.error(`Round ${round + 1} of ${rounds}`);
      const order = contenders.map((_, at) => contenders[(at + round) % contenders.length] as Contender);
      for (const contender of order) {
        const start = async (): Promise<void> => {
          const agent = await Agent.start(contender, browser);
          agents.add(agent);
          await open(agent, "small");
        };
        record("start to first page, ms", { contender }, await timed(start));
      }
      for (const page of [...Array<string>(REPEATS).fill("small"), "medium", "large"]) {
        for (const agent of agents)
          record(`open and read ${PAGES[page]}, ms`, agent, await timed(() => open(agent, page)));
      }
      const servers = [...agents].filter(({ contender }) => contender !== LIMIT);
      for (const agent of servers)
        record("read an open 1 MB page, ms", agent, await timed(() => agent.until(agent.contender.read, LAST_WORDS)));
      for (const agent of servers) {
        await agent.until(agent.contender.click(agent.ref("button", "Press")), "Pressed 1 times");
        record(
          "read it again after a click, ms",
          agent,
          await timed(() => agent.until(agent.contender.read, LAST_WORDS)),
        );
      }
      for (const agent of agents) await act(agent);
      for (const agent of servers) record("checkout of nine steps, ms", agent, await timed(() => checkOut(agent)));
      for (const agent of agents) await readRealPages(agent);
      for (const agent of round === 0 ? servers : []) await count(agent);
      for (const agent of agents) {
        agents.delete(agent);
        await agent.stop();
      }
    }
  } finally {
    for (const agent of agents) await agent.stop();
    pages.close();
    shop.close();
  }
  const rows = [...samples].sort(([a], [b]) => Number(a.endsWith("tokens")) - Number(b.endsWith("tokens")));
  return new Map(rows.map(([row, lists]) => [row, lists.map(median)]));
}

/** How many times better Porthole is than the best peer. */
export const ratioOf = ([ours = 1, ...others]: number[]): number => Math.min(...others.slice(0, -1)) / ours;
