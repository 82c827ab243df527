// Copying and printing. Where a selection ends inside a <summary>, Chromium's own copy takes the rest of the page.

const LINES = "main :is(h1, h2, h3, p, caption, tr, #making summary, #unverified > summary, .entry)";
const ASIDES = "#editor, .edit, .controls, .time, .lines .remark, #transcript:not(.with-raw) .raw";

// With no style but bold, so that it takes on that of the mail.
function cleaned(node, range) {
  if (!range.intersectsNode(node) || node.matches?.(ASIDES)) return [];
  if (node instanceof Text) {
    const [from, to] = [node === range.startContainer ? range.startOffset : 0, node === range.endContainer ? range.endOffset : undefined];
    return [node.data.slice(from, to).replace(/\s+/g, " ")];
  }
  if (node.matches?.(".remarked")) return [node.dataset.name];
  const inner = [...node.childNodes].flatMap((child) => cleaned(child, range));
  if (!node.matches?.("b")) return node.matches?.(".facts > *, th, td") ? [...inner, " "] : inner;
  const bold = made("b");
  bold.append(...inner);
  return [bold];
}

function selectedLines(range) {
  const holder = made("div");
  const isShown = (line) => !line.closest("details:not([open]) > :not(summary), .controls, .edit, #minutes > :is(p.screen, .notice:not(.gap))");
  for (const line of all(LINES).filter((each) => range.intersectsNode(each) && isShown(each))) {
    const copy = made(line.matches(".topic .entry") ? "h4" : line.matches(".entry") ? "li" : line.matches("h1, h2, h3") ? line.tagName : "p");
    copy.append(...cleaned(line, range));
    if (!copy.textContent.trim()) continue;
    if (copy.matches("li") && !holder.lastChild?.matches("ul")) holder.append(made("ul"));
    (copy.matches("li") ? holder.lastChild : holder).append(copy);
  }
  const lines = all(":scope > :not(ul), li", holder);
  const text = lines.map((line) => (lines.length > 1 && line.matches("li") ? "- " : "") + line.textContent.trim().replace(/ +/g, " "));
  return { html: lines.length > 1 ? holder.innerHTML : (lines[0]?.innerHTML ?? ""), text: text.join("\n") };
}

document.addEventListener("copy", (event) => {
  const range = !getSelection().isCollapsed && getSelection().getRangeAt(0);
  const isOurs = range && !event.target.closest?.("input, textarea, dialog") && all("#minutes, #making").some((each) => range.intersectsNode(each));
  const content = isOurs && selectedLines(range);
  if (!content?.text) return;
  event.clipboardData.setData("text/html", content.html);
  event.clipboardData.setData("text/plain", content.text);
  event.preventDefault();
});

on("click", "#copy", (button) => {
  button.textContent = copyRich(data.minutes, byId("minutes-title"));
  setTimeout(() => (button.textContent = data.words.copy), 2000);
});
on("click", "#print", () => print());
