// A building's details. They come from a user's file, so they are text, and only web addresses link.
const WEB_ADDRESS = /^https?:\/\/\S+$/i;

export function showDetails(list, { lat, lon, ...others }) {
  const rows = Object.entries(others);
  if (lat !== undefined) rows.push(["position", `${lat}, ${lon}`]);
  for (const [name, value] of rows) {
    list.append(element("dt", name), element("dd", WEB_ADDRESS.test(value) ? link(value) : value));
  }
  list.hidden = false;
}

function link(address) {
  return Object.assign(element("a", address), { href: address, target: "_blank", rel: "noreferrer" });
}

function element(tag, content) {
  const made = document.createElement(tag);
  made.append(content);
  return made;
}
