// Sending a change, and putting the new report in place of the old without losing the reader's place or the sound.

const REPLACED = "main > header, #minutes, #making";
// As the server wrote them, before any was cut into words.
const sources = new WeakMap(all("#blocks > *").map((block) => [block, block.outerHTML]));
let lastSent = Promise.resolve();

function replaceBlocks(page) {
  const [holder, fresh] = [byId("blocks"), all("#blocks > *", page).map((block) => [block, block.outerHTML])];
  const wanted = new Set(fresh.map(([, source]) => source));
  for (const old of [...holder.children]) if (!wanted.has(sources.get(old))) old.remove();
  let next = holder.firstElementChild;
  for (const [block, source] of fresh) {
    if (next && sources.get(next) === source) next = next.nextElementSibling;
    else sources.set(holder.insertBefore(block, next), source);
  }
  while (next) [next] = [next.nextElementSibling, next.remove()];
}

function replaceReport(page) {
  const anchor = scrollY > byId("transcript").offsetTop && all("#blocks > *").find((each) => each.getBoundingClientRect().bottom > 0);
  const [anchorMs, top] = anchor ? [Number(anchor.firstElementChild.dataset.ms), anchor.getBoundingClientRect().top] : [];
  const opened = all("#minutes details[open] > summary").map((each) => each.dataset.ms);
  const doubtMs = doubtNumber < 0 ? null : startOf(doubts()[doubtNumber]);
  const quoted = quotes.map((each) => each.dataset.id);

  data = dataOf(page);
  document.title = page.title;
  page.querySelector("nav a").href = document.querySelector("nav a").href; // The meeting may lie in a subfolder.
  const fresh = all(REPLACED, page);
  all(REPLACED).forEach((old, index) => old.replaceWith(fresh[index]));
  replaceBlocks(page);
  readSegments();
  quotes = spoken.filter((each) => quoted.includes(each.dataset.id));
  for (const line of all("#minutes summary[data-ms]")) line.parentElement.open = opened.includes(line.dataset.ms);
  if (doubtMs !== null) doubtNumber = Math.max(0, doubts().findLastIndex((each) => startOf(each) <= doubtMs));
  showDoubt();
  runs = undefined;
  searchAgain();
  const now = anchor && all("#blocks > *").findLast((each) => Number(each.firstElementChild.dataset.ms) <= anchorMs);
  if (now) scrollBy(0, now.getBoundingClientRect().top - top);
}

function showUndo() {
  Object.assign(document.querySelector(".undo"), { hidden: !editing.undo, title: editing.undo ?? "" });
}

async function reloadReport() {
  const page = parsed(await (await request("report.html")).text());
  editing = JSON.parse(page.getElementById("editing").textContent);
  replaceReport(page);
  showUndo();
}

async function send(change, done) {
  try {
    const { page, state, notes } = await (await request("report.html", "POST", { version: editing.version, change })).json();
    editing = state;
    if (page) replaceReport(parsed(page));
    showUndo();
    tell([done, ...notes], notes.length > 0, Boolean(page) && change.kind !== "undo");
  } catch (error) {
    if (error.status !== 409) throw error;
    await reloadReport();
    throw Object.assign(new Error(words.outdated), { status: 409 });
  }
}

// One after the other, since each names the version that the last one made.
const save = (change, done = words.saved) => (lastSent = lastSent.catch(() => {}).then(() => send(change, done)));
const saveAtOnce = (change, done) => save(change, done).catch((error) => tell([error.message], true));

on("click", ".undo, #told-undo", () => saveAtOnce({ kind: "undo" }, `${words.undone} ${editing.undo}`));
showUndo();
