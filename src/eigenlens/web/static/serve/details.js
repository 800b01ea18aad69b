// A building's details. They come from a user's file, so they are text, and only web addresses link.
import { element } from "./elements.js";

const WEB_ADDRESS = /^https?:\/\/\S+$/i;

/** From pairs of a column and its value. */
export function detailList(details) {
  const rows = details
    .filter(([name]) => name !== "lat" && name !== "lon")
    .map(([name, value]) => [heading(name), WEB_ADDRESS.test(value) ? link(value, value) : value]);
  const { lat, lon } = Object.fromEntries(details);
  if (lat !== undefined) rows.push(["Position", link(mapAddress(lat, lon), "Show on a map")]);
  const parts = rows.map(([name, value]) => [element("dt", { dir: "auto" }, name), element("dd", { dir: "auto" }, value)]);
  return element("dl", {}, ...parts.flat());
}

/** Its typical photo, which takes no room unless it arrives. */
export function stopPicture({ label, thumbnail }) {
  if (!thumbnail) return "";
  const picture = element("img", { alt: label, src: thumbnail, onerror: () => picture.remove() });
  return picture;
}

const heading = (name) => name.replaceAll("_", " ").trim().replace(/^./u, (first) => first.toUpperCase());

const link = (href, text) => element("a", { href, target: "_blank", rel: "noreferrer" }, text);

// No one kind of address opens the map on every phone.
function mapAddress(...position) {
  const [lat, lon] = position.map((degrees) => Number(degrees.toFixed(6)));
  if (/Android/.test(navigator.userAgent)) return `geo:${lat},${lon}?q=${lat},${lon}`;
  if (/iPhone|iPad|Macintosh/.test(navigator.userAgent)) return `https://maps.apple.com/?ll=${lat},${lon}&q=${lat},${lon}`;
  return `https://www.openstreetmap.org/?mlat=${lat}&mlon=${lon}&zoom=18`;
}
