// The list of stops. The visitor's position orders it, and never leaves the browser.
import { stops } from "./api.js";
import { detailList, stopPicture } from "./details.js";
import { $, element } from "./elements.js";

const AGAIN_MS = 3_000;
const EARTH_RADIUS = 6_371_000; // metres
const list = $("stops").querySelector("ul");
let shown = [];
let here = null;

export async function showStops() {
  const found = await stops().catch(() => null);
  if (!found) return setTimeout(showStops, AGAIN_MS);
  const names = new Intl.Collator(undefined, { numeric: true });
  shown = found
    .sort((a, b) => names.compare(a.label, b.label))
    .map((stop) => ({ place: Object.fromEntries(stop.details), item: itemFor(stop) }));
  arrange();
  $("stops").hidden = false;
  // Browsers give a position only to a page from HTTPS or from their own machine.
  $("locate").hidden = !isSecureContext || shown.every(({ place }) => place.lat === undefined);
}

function itemFor(stop) {
  const summary = element("summary", {}, element("bdi", {}, `${stop.label}`), element("span", { className: "distance" }));
  const body = element("div", { className: "stop" });
  const fill = () => body.replaceChildren(stopPicture(stop), detailList(stop.details)); // so late, to spare the download
  return element("li", {}, element("details", { name: "stop", ontoggle: fill }, summary, body));
}

function arrange() {
  const measured = shown.map(({ place, item }) => {
    const metres = here && place.lat !== undefined ? metresBetween(here, place) : Infinity;
    item.querySelector(".distance").textContent = metres === Infinity ? "" : distanceText(metres);
    return { metres, item };
  });
  list.replaceChildren(...measured.sort((a, b) => a.metres - b.metres || 0).map(({ item }) => item));
}

function metresBetween(a, b) {
  const [lat1, lon1, lat2, lon2] = [a.lat, a.lon, b.lat, b.lon].map((degrees) => (degrees * Math.PI) / 180);
  const haversine = Math.sin((lat2 - lat1) / 2) ** 2 + Math.cos(lat1) * Math.cos(lat2) * Math.sin((lon2 - lon1) / 2) ** 2;
  return 2 * EARTH_RADIUS * Math.asin(Math.sqrt(Math.min(1, haversine)));
}

// A phone's position is good to about ten metres.
function distanceText(metres) {
  if (metres < 995) return `${Math.max(10, 10 * Math.round(metres / 10))} m`;
  return `${(metres / 1000).toLocaleString("en", { maximumFractionDigits: metres < 9950 ? 1 : 0 })} km`;
}

$("locate").onclick = () => {
  $("located").textContent = "Finding where you are…";
  const found = ({ coords }) => {
    here = { lat: coords.latitude, lon: coords.longitude };
    arrange();
    $("locate").textContent = "Update the distances";
    $("located").textContent = "Nearest first. Your position stays on this device.";
  };
  const failed = ({ code, PERMISSION_DENIED }) => {
    $("located").textContent = code === PERMISSION_DENIED
      ? "This page may not use your position. You can allow that in your browser’s settings."
      : "Your position could not be found. Try again in the open.";
  };
  navigator.geolocation.getCurrentPosition(found, failed, { enableHighAccuracy: true, timeout: 20_000 });
};
