export const $ = (id) => document.getElementById(id);

/** Children are nodes or plain text, so a user's text is never read as HTML. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

export const counted = (count, noun = "photo") =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
