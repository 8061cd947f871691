import { queryDeep, rectOf } from "../dom.ts";
import type { Picture } from "../protocol.ts";
import { idFor } from "./ids.ts";

/** The images that are drawn, without tracking pixels. */
export function pictures(): Picture[] {
  return (queryDeep("img") as HTMLImageElement[]).flatMap((image) => {
    const { width, height } = rectOf(image);
    const url = image.currentSrc || image.src;
    // A lazy image may have no size until it is scrolled to.
    const speck = width <= 1 && height <= 1 && (image.complete || image.loading !== "lazy");
    if (!url || !image.checkVisibility({ visibilityProperty: true }) || speck) return [];
    return {
      id: idFor(image),
      url: url.startsWith("data:") ? `${url.slice(0, url.search(/[;,]/))},…` : url,
      alt: image.alt,
      width: image.naturalWidth || Math.round(width),
      height: image.naturalHeight || Math.round(height),
    };
  });
}
