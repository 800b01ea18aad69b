// The ways in which photos arrive: buttons, pasting, and dropping files or folders.
const PHOTO_NAME = /\.(jpe?g|jpe|jfif|mpo|a?png|webp|avif|hei[cf]|hif|tiff?|bmp|gif|p[pgbn]m)$/i;

export function onPhotos(take) {
  for (const id of ["choose", "camera"]) {
    const input = document.getElementById(`${id}-input`);
    document.getElementById(id).onclick = () => input.click();
    input.onchange = () => {
      if (input.files.length) take([...input.files]);
      input.value = ""; // so that the same file can be chosen again
    };
  }
  const veil = document.getElementById("veil");
  document.onpaste = async (event) => take(await filesIn(event.clipboardData));
  document.ondragover = (event) => {
    event.preventDefault();
    veil.hidden = false;
  };
  document.ondragleave = () => { veil.hidden = true; };
  document.ondrop = async (event) => {
    event.preventDefault();
    veil.hidden = true;
    take(await filesIn(event.dataTransfer));
  };
}

async function filesIn(transfer) {
  // The browser empties the transfer at the first await.
  const found = [...transfer.items].filter((item) => item.kind === "file").map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? photosUnder(entry) : item.getAsFile();
  });
  return (await Promise.all(found)).flat().filter(Boolean);
}

async function photosUnder(folder) {
  const reader = folder.createReader();
  const readSome = () => new Promise((resolve) => reader.readEntries(resolve, () => resolve([])));
  const entries = [];
  for (let some = await readSome(); some.length; some = await readSome()) entries.push(...some);
  const found = entries
    .filter(({ name, isDirectory }) => !name.startsWith(".") && (isDirectory || PHOTO_NAME.test(name)))
    .sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }))
    .map((entry) => entry.isDirectory
      ? photosUnder(entry)
      : new Promise((resolve) => entry.file(resolve, () => resolve(null))));
  return (await Promise.all(found)).flat();
}
