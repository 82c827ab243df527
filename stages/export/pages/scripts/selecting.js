// The passage that the user means: what is selected, or else the word that is lit.

const WORD_LETTER = /(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー])[\p{L}\p{N}\p{M}]/u;
const spokenWith = (id) => spoken.find((each) => each.dataset.id === String(id));

function offsetIn(element, node, offset) {
  const before = new Range();
  before.selectNodeContents(element);
  if (before.comparePoint(node, offset)) return before.comparePoint(node, offset) < 0 ? 0 : element.textContent.length;
  before.setEnd(node, offset);
  return before.toString().length;
}

function selectedParts(range) {
  const scope = range.commonAncestorContainer;
  const within = scope instanceof Element ? scope : scope.parentElement;
  const near = within.closest(".said") ? [within.closest(".said")] : all("#blocks p > .said, details[open] .said", within);
  return near.filter((element) => range.intersectsNode(element)).flatMap((element) => {
    const text = element.textContent;
    let [from, to] = [offsetIn(element, range.startContainer, range.startOffset), offsetIn(element, range.endContainer, range.endOffset)];
    while (from < to && /\s/.test(text[from])) from++;
    while (from < to && /\s/.test(text[to - 1])) to--;
    if (from === to) return [];
    while (from && WORD_LETTER.test(text[from]) && WORD_LETTER.test(text[from - 1])) from--;
    while (to < text.length && WORD_LETTER.test(text[to]) && WORD_LETTER.test(text[to - 1])) to++;
    return [{ id: Number(element.dataset.id), text, from, to }];
  });
}

function passage() {
  if (!getSelection().isCollapsed) return selectedParts(getSelection().getRangeAt(0));
  const range = new Range();
  if (lit[1]?.isConnected) range.selectNodeContents(lit[1]);
  return range.collapsed ? [] : selectedParts(range);
}

document.addEventListener("selectionchange", () => {
  const tools = byId("tools");
  tools.hidden = getSelection().isCollapsed || !passage().length;
  if (tools.hidden) return;
  const { left, bottom } = [...getSelection().getRangeAt(0).getClientRects()].at(-1);
  tools.style.left = `${Math.max(8, Math.min(left, document.documentElement.clientWidth - tools.offsetWidth - 8))}px`;
  tools.style.top = `${scrollY + Math.min(bottom + 14, byId("bar").getBoundingClientRect().top - tools.offsetHeight)}px`;
});
on("mousedown", "#tools", (_, event) => event.preventDefault()); // That would end the selection.
// Under a pointer that is still dragging, the tools would cut the selection short.
on("mousedown", "main", () => (byId("tools").inert = true));
addEventListener("mouseup", () => (byId("tools").inert = false));

const textOf = (parts) => parts.map(({ text, from, to }) => text.slice(from, to)).reduce(joined, "");
// As the server joins segments: with a space, except after a wide mark and within a script that has none.
const isTight = (first, second) => /[，。、！？；：]$/.test(first) || [first.at(-1), second[0]].every((letter) => /\p{L}/u.test(letter) && !WORD_LETTER.test(letter));
const joined = (first, second) => (!first || isTight(first, second) ? first + second : `${first} ${second}`);
// The server counts characters, and JavaScript counts some of them twice.
const selectionOf = (parts) => parts.map(({ id, text, from, to }) => ({ id, start: [...text.slice(0, from)].length, stop: [...text.slice(0, to)].length }));

// A redo numbers the segments anew, so after another's change the form stays only if its passage does.
async function saveFor(parts, change) {
  try {
    await save(change);
  } catch (error) {
    if (error.status === 409 && parts.some(({ id, text }) => spokenWith(id)?.textContent !== text)) {
      error.isFinal = true;
      error.message = `${words.passage_changed} ${change.new ?? change.speaker ?? change.text}`;
    }
    throw error;
  }
}

on("click", ".hear", (button) => {
  audio.pause();
  playQuotes(button.value.split(",").map(spokenWith).filter(Boolean));
});
