// Dropping files on the served index.

function linesOf({ notes, link }) {
  const opening = made("p");
  opening.append(made("a", { href: link, textContent: words.open_it }));
  return link ? [...notes, opening] : notes;
}

// Unlike fetch, this tells how far it is.
function upload(file, showShare) {
  return new Promise((resolve) => {
    const sending = new XMLHttpRequest();
    sending.open("PUT", `.inbox?${new URLSearchParams({ name: file.name, modified_ms: Math.max(0, file.lastModified) })}`);
    sending.upload.onprogress = ({ loaded, total }) => showShare(Math.floor((100 * loaded) / total));
    sending.onerror = () => resolve([`${file.name}: ${words.not_sent}`]);
    sending.onload = () => resolve(sending.status === 200 ? linesOf(JSON.parse(sending.responseText)) : [sending.responseText]);
    sending.setRequestHeader("Page-Language", document.documentElement.lang);
    sending.send(file);
  });
}

async function take(files) {
  const lines = [];
  for (const file of files) {
    const showShare = (share) => tell([...lines, `${file.name}: ${share}%`], true);
    lines.push(...(file.size > editing.most_bytes ? [`${file.name}: ${words.too_large}`] : await upload(file, showShare)));
  }
  tell(lines, true);
  await refresh().catch(() => {});
}

on("change", "#files", (field) => take([...field.files]).then(() => (field.value = "")));
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") take([...event.dataTransfer.files]);
  });
}
