// The report's forms.

const WORD_LETTER = /(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー])[\p{L}\p{N}\p{M}]/u;
const fieldsOf = (dialog) => dialog.querySelector("form").elements;
const spokenWith = (id) => spoken.find((each) => each.dataset.id === String(id));

function fillPeople() {
  const names = new Set([...editing.people.map(({ name }) => name), ...editing.attendees]);
  byId("people-names").replaceChildren(...[...names].map((name) => made("option", { value: name })));
}

// ---- A passage: what is selected, or else the word that is lit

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

// A redo numbers the segments anew, so after another's change the form stays only if its passage does.
async function saveFor(parts, dialog, change) {
  try {
    await save(change);
  } catch (error) {
    if (error.status === 409 && parts.some(({ id, text }) => spokenWith(id)?.textContent !== text)) {
      dialog.close();
      error.message = `${words.passage_changed} ${change.new ?? change.speaker}`;
    }
    throw error;
  }
}

function openCorrection() {
  const [dialog, [part]] = [byId("correct-dialog"), passage()];
  const fields = fieldsOf(dialog);
  dialog.querySelector("form").reset();
  fields.old.value = fields.new.value = part?.text.slice(part.from, part.to).replace(/(?<=[\p{L}\p{N}])[,.!?，。！？、]+$/u, "") ?? "";
  fields.scope[0].disabled = !part;
  fields.scope.value = part ? "here" : "throughout";
  showPassage(dialog, part ? [part] : []);
  openForm(dialog, () => {
    const place = fields.scope.value === "here" && { segments: [part.id], offset: [...part.text.slice(0, part.from)].length };
    const change = { kind: "correct", old: fields.old.value, new: fields.new.value, to_glossary: fields.glossary.checked };
    return saveFor(place ? [part] : [], dialog, { ...change, ...place });
  });
  (part ? fields.new : fields.old).select();
  (part ? fields.new : fields.old).focus();
}

function openAttribution(parts = passage()) {
  if (!parts.length) return;
  const dialog = byId("attribute-dialog");
  const { speaker } = fieldsOf(dialog);
  const choices = editing.people.map(({ name }) => made("button", { type: "submit", value: name, textContent: name }));
  byId("known-people").replaceChildren(...choices);
  speaker.value = "";
  showPassage(dialog, parts);
  openForm(dialog, (chosen) => {
    if (!(chosen || speaker.value.trim())) throw new Error(words.needs_name);
    return saveFor(parts, dialog, { kind: "correct", segments: parts.map(({ id }) => id), speaker: chosen || speaker.value });
  });
}

function showPassage(dialog, parts) {
  clearTimeout(pendingPlay);
  audio.pause();
  dialog.querySelector(".passage").hidden = !parts.length;
  dialog.querySelector(".passage span").textContent = parts.map(({ text }) => text).join(" ");
  Object.assign(dialog.querySelector(".hear"), { value: parts.map(({ id }) => id).join(), hidden: !hasSound() });
}

on("click", ".hear", (button) => {
  audio.pause();
  playQuotes(button.value.split(",").map(spokenWith).filter(Boolean));
});
on("click", ".correct", openCorrection);
on("click", "#attribute", () => openAttribution());
on("click", "#blocks .speaker", (label) => {
  if (!getSelection().isCollapsed) return;
  openAttribution(all(":scope > .said", label.parentElement).map((each) => ({ id: Number(each.dataset.id), text: each.textContent })));
});
Object.assign(KEYS, { e: openCorrection, s: () => openAttribution() });

// ---- Speakers

function personRow(person, everyone) {
  const row = byId("person-row").content.firstElementChild.cloneNode(true);
  const [name, same, remember] = all("input, select", row);
  row.querySelector("legend").textContent = person.name;
  row.querySelector(".passage span").textContent = person.line;
  Object.assign(row.querySelector(".hear"), { value: person.segment, hidden: !hasSound() });
  Object.assign(name, { value: person.is_named ? person.name : "", placeholder: person.suggested ? `${person.suggested}?` : "" });
  same.append(...everyone.filter((other) => other !== person).map((other) => new Option(other.name, other.name)));
  same.onchange = () => (name.disabled = remember.disabled = Boolean(same.value));
  same.parentElement.hidden = everyone.length < 2;
  remember.parentElement.hidden = !editing.has_voices;
  return { person, row, name, same, remember };
}

async function savePeople(rows) {
  const typed = ({ name }) => (name.disabled ? "" : name.value.trim());
  const wanted = rows.filter(({ remember }) => remember.checked && !remember.disabled);
  if (!wanted.every(typed)) throw new Error(words.needs_name);
  const renamed = rows.filter((row) => typed(row) && typed(row) !== row.person.name);
  const names = Object.fromEntries(renamed.map((row) => [row.person.name, typed(row)]));
  const merges = Object.fromEntries(rows.filter(({ same }) => same.value).map(({ person, same }) => [person.name, same.value]));
  if (renamed.length || Object.keys(merges).length) await save({ kind: "name", names, merges });
  if (!wanted.length) return;
  tell([words.listening], true);
  saveAtOnce({ kind: "remember", names: [...new Set(wanted.map(typed))] });
}

on("click", "#name-speakers", () => {
  const rows = editing.people.map((person, _, everyone) => personRow(person, everyone));
  byId("person-rows").replaceChildren(...rows.map(({ row }) => row));
  openForm(byId("people-dialog"), () => savePeople(rows));
});

// ---- The minutes. Only the fields that were changed are sent, so that a quotation stays one.

function openFields(dialog, values, saveChanged) {
  const fields = fieldsOf(dialog);
  for (const [name, value] of Object.entries(values)) fields[name].value = value ?? "";
  const changed = () => Object.keys(values).filter((name) => fields[name].value.trim() !== (values[name] ?? ""));
  openForm(dialog, () => saveChanged(Object.fromEntries(changed().map((name) => [name, fields[name].value]))));
}

function openItem({ id, ...values }, isPossible = false) {
  const dialog = byId("item-dialog");
  const { section } = fieldsOf(dialog);
  section.replaceChildren(...Object.entries(editing.sections).map(([name, title]) => new Option(title, name)));
  fillPeople();
  openFields(dialog, values, (changed) => {
    if (!id || isPossible) changed.section = section.value;
    return Object.keys(changed).length && save({ kind: "edit", item: id, ...changed });
  });
}

const itemOf = (button) => editing.items.find(({ id }) => id === Number(button.closest("[data-item]").dataset.item));
on("click", ".reword", (button) => openItem(itemOf(button), Boolean(button.parentElement.querySelector(".confirm"))));
on("click", ".add", (button) => openItem({ section: button.value, text: "", owner: "", due: "" }));
on("click", ".strike", (button) => saveAtOnce({ kind: "edit", item: itemOf(button).id, strikes: true }));
on("click", ".confirm", (button) => saveAtOnce({ kind: "edit", item: itemOf(button).id, section: itemOf(button).section }));
on("click", "#set-title", () => {
  const values = { title: editing.title, date: editing.date };
  openFields(byId("title-dialog"), values, (changed) => {
    if (!changed.title?.trim()) delete changed.title;
    if (!editing.is_dated) changed.date ??= fieldsOf(byId("title-dialog")).date.value; // Saving confirms a guessed date.
    return Object.keys(changed).length && save({ kind: "edit", ...changed });
  });
});
on("click", "#export", () => openExport("."));
