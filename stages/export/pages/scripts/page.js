// What every page needs. A page's scripts are joined into one module, in the order that page.py gives.

const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const made = (tag, properties) => Object.assign(document.createElement(tag), properties);
const dataOf = (page) => JSON.parse(page.getElementById("data").textContent);
let data = dataOf(document);

// It works for elements that come later too.
function on(type, selector, action) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) action(element, event);
  });
}

// After Back, a browser fills the controls in again, late and without an event.
const whenShown = (action) => addEventListener("pageshow", () => setTimeout(action));

// While a Chinese character is being composed, the field holds its spelling.
function onTyped(field, action) {
  field.addEventListener("input", (event) => event.isComposing || action());
  field.addEventListener("compositionend", action);
}

// The older call, since it also works on a page that is served without TLS. Safari wants something selected for it.
function copyRich({ html, text }, selected) {
  const fill = (event) => {
    event.clipboardData.setData("text/html", html);
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("copy", fill, true);
  getSelection().selectAllChildren(selected);
  const isCopied = document.execCommand("copy");
  getSelection().removeAllRanges();
  removeEventListener("copy", fill, true);
  return isCopied ? data.words.copied : data.words.not_copied;
}
