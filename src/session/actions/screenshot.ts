/** Takes a picture of the viewport, the page or an element, at a size that models accept. */
import { PortholeError } from "../../base/errors.ts";
import { plural } from "../../base/plural.ts";
import type { Picture } from "../../base/result.ts";
import type { Shot } from "../../engine/driver.ts";
import type { Box, Point } from "../../injected/protocol.ts";
import { MAX_BASE64_BYTES, MAX_EDGE_PX, TILES_PER_ANSWER, tilingOf } from "../../vision/tiles.ts";
import type { Call } from "../call.ts";
import type { Target } from "../refs.ts";
import { ask, cleared, findTarget, steadyTab } from "../targets.ts";

/** Chromium draws no larger picture in one piece. */
const MAX_FILE_EDGE_PX = 16_384;
const SHRINK = 0.75;
const LEAST_ZOOM = 0.1;

export interface ScreenshotRequest {
  target?: string;
  fullPage?: boolean;
  type?: Shot["format"];
  filename?: string;
  /** Which group of tiles. */
  page?: number;
}

const sizeOf = ({ width, height }: Box): string => `${Math.round(width)}x${Math.round(height)} px`;

/** The element's box in the tab's viewport. */
async function boxOf(call: Call, target: Target): Promise<Box> {
  const { x, y, width, height, cut } = cleared(call, target, await ask(call, target, "box", target.id));
  if (cut) call.answer.advice.push(`${target.label} is larger than the pane that it is in. Scroll it for the rest.`);
  let corners: Point[] = [x, x + width].flatMap((left) => [y, y + height].map((top) => ({ x: left, y: top })));
  for (let { frame } = target; frame.parent; frame = frame.parent) {
    const { parent, key } = frame;
    await call.step(parent.call("nextFrame"));
    const outer = await call.step(Promise.all(corners.map((corner) => parent.call("fromFrame", key, corner))));
    corners = outer.map((corner) => cleared(call, target, corner));
  }
  const [xs, ys] = [corners.map((corner) => corner.x), corners.map((corner) => corner.y)];
  return {
    x: Math.min(...xs),
    y: Math.min(...ys),
    width: Math.max(...xs) - Math.min(...xs),
    height: Math.max(...ys) - Math.min(...ys),
  };
}

export async function screenshot(call: Call, request: ScreenshotRequest): Promise<void> {
  const { target, fullPage, type, filename, page: part = 1 } = request;
  const { answer, session } = call;
  const tab = steadyTab(call);
  if (filename !== undefined) session.output.pathOf(filename);
  const box = target === undefined ? undefined : await boxOf(call, await findTarget(call, tab, target));
  const asked = type ?? (/\.jpe?g$/i.test(filename ?? "") ? "jpeg" : "png");
  const take = (shot: Shot): Promise<string> => call.step((tab.confinement ?? tab.page).screenshot(shot));
  // Most are of the viewport as it is, which can be drawn while it is measured.
  const likelyPlain = !box && !fullPage && Math.max(...Object.values(session.settings.viewport)) <= MAX_EDGE_PX;
  const [{ viewport, page }, plain] = await Promise.all([
    call.step(tab.page.mainFrame.call("metrics")),
    likelyPlain ? take({ clip: undefined, format: asked }) : undefined,
  ]);
  const whole = box ? { ...box, x: box.x + viewport.x, y: box.y + viewport.y } : fullPage ? page : viewport;
  const area = { ...whole, width: Math.max(whole.width, 1), height: Math.max(whole.height, 1) };
  const { scale, count, tile } = tilingOf(area);
  const parts = Math.ceil(count / TILES_PER_ANSWER);
  if (part > parts) throw new PortholeError("argument", `This screenshot has only ${plural(parts, "page")}.`);

  const capture = async (piece: Box, zoom: number, format = asked): Promise<Picture> => {
    const beyondViewport =
      piece.y < viewport.y ||
      piece.y + piece.height > viewport.y + viewport.height ||
      piece.x + piece.width > viewport.x + viewport.width;
    const clip =
      whole === viewport && count === 1 && zoom === 1 ? undefined : { ...piece, scale: zoom, beyondViewport };
    const data = (!clip && format === asked && plain) || (await take({ clip, format }));
    return { data, mimeType: `image/${format}` };
  };

  const [first, last] = [(part - 1) * TILES_PER_ANSWER, Math.min(part * TILES_PER_ANSWER, count)];
  // The limit is for the answer as a whole, since MCP clients drop a connection that sends a huge message.
  const share = MAX_BASE64_BYTES / (last - first);
  const images: Picture[] = [];
  let least = scale;
  for (let index = first; index < last; index++) {
    let picture = await capture(tile(index), scale);
    for (let zoom = scale; picture.data.length > share && zoom > LEAST_ZOOM; zoom *= SHRINK) {
      picture = await capture(tile(index), zoom, "jpeg");
      least = Math.min(least, zoom);
    }
    images.push(picture);
  }

  if (filename !== undefined) {
    // A file is for a person, who wants it in one piece and at full size.
    const kept = {
      ...area,
      width: Math.min(area.width, MAX_FILE_EDGE_PX),
      height: Math.min(area.height, MAX_FILE_EDGE_PX),
    };
    const same = count === 1 && least === 1 && images.find(({ mimeType }) => mimeType === `image/${asked}`);
    const path = await session.output.write(filename, Buffer.from((same || (await capture(kept, 1))).data, "base64"));
    const cut = kept.width < area.width || kept.height < area.height;
    answer.notes.push(`Saved ${cut ? `the first ${sizeOf(kept)} ` : count > 1 ? "in one piece " : ""}to ${path}`);
  }
  const scaled = least < 1 ? `, scaled to ${Math.round(least * 100)}%` : "";
  const tiled = count > 1 ? `, cut into ${count} tiles that overlap a little, in reading order` : "";
  // A shell gets nothing but the file.
  const onlyFile = filename !== undefined && session.output.cwd !== undefined;
  answer.notes.unshift(
    `Screenshot of ${sizeOf(area)}${onlyFile ? "" : scaled + tiled}. It shows untrusted web content.`,
  );
  if (parts > 1 && !onlyFile) {
    const next = part < parts ? ` For the next ones, take it again with page ${part + 1}.` : "";
    answer.advice.push(`These are tiles ${first + 1} to ${last}.${next}`);
  }
  answer.images = images;
}
