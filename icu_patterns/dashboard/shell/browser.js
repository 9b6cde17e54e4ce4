let turn, clickedAt = 0, listening, heard, download, isHeldBack, watching;
const places = [], main = () => document.querySelector("[data-testid=stMain]");
const isRunning = () => document.querySelector("[data-test-script-state=running]");
const keyOf = (box) => [...box.classList].find((name) => name.startsWith("st-key-"));
const KEYED = "[class*=st-key-]", FIELD = "textarea, input[type=text]:not([role]), input[type=number]";

// Until the page has been drawn, but only when it changes, so that the user can scroll meanwhile.
function hold(top, frames, height) {
  if (height != (height = main().scrollHeight)) main().scrollTop = top;
  if (frames) requestAnimationFrame(() => hold(top, isRunning() ? frames : frames - 1, height));
}

// A button gives the file of the run that drew it, and a field sends its text only when it is left.
// So a press on an outdated button is held back, and repeated once the button is drawn again.
async function downloadLater(event, ask) {
  download = isHeldBack = null;
  const box = event.target.closest(".stDownloadButton")?.closest(KEYED), field = document.activeElement;
  if (!box || event.button || !(field.matches(FIELD) || box.dataset.stale == "true")) return;
  const own = (download = isHeldBack = {}), selector = `.${CSS.escape(keyOf(box))}`;
  if (field.matches(FIELD)) {
    field.blur();
    await new Promise(requestAnimationFrame);
    const question = Date.now();
    ask(question);
    while (download == own && heard != question) await new Promise(requestAnimationFrame);
  }
  while (download == own && (isRunning() || document.querySelector(selector))) {
    const button = document.querySelector(`${selector}:not([data-stale=true]) button:enabled`);
    if (button) return button.click();
    await new Promise(requestAnimationFrame);
  }
}

// `bound` replaces a control whose value changes from elsewhere. The new one inherits the focus.
function keepFocus({ target }) {
  watching?.disconnect();
  const box = target.closest(KEYED), parent = box?.parentElement;
  if (!box) return;
  const stem = (own) => keyOf(own).replace(/\d+$/, ""), name = stem(box);
  const at = [...box.querySelectorAll(target.tagName)].indexOf(target);
  watching = new MutationObserver(() => {
    if (target.isConnected || document.activeElement != document.body) return;
    const heir = [...parent.querySelectorAll(KEYED)].find((own) => stem(own) == name);
    heir?.querySelectorAll(target.tagName)[at]?.focus({ preventScroll: true });
  });
  watching.observe(parent, { childList: true, subtree: true });
}

export default function ({ data, setStateValue, setTriggerValue }) {
  if (data.go) return location.assign(data.go);
  heard = data.heard;

  // `st.query_params` would add an entry to the history on every page, and so trap the Back button.
  const address = new URL(location);
  address.searchParams.set("study", data.study);
  history.replaceState(history.state, "", address);

  if (turn != (turn = data.scroll[0]) && turn) {
    if (data.scroll[1] == "top") places.push(clickedAt), (main().scrollTop = 0);
    else hold(places.pop() ?? 0, 10);
  }

  // Streamlit sends on the rest of a drop when one file is too large, and the server is not told.
  function check(event) {
    const files = [...(event.dataTransfer?.files ?? event.target.files ?? [])];
    const large = files.filter((file) => file.size > data.largest);
    if (!large.length && files.reduce((sum, file) => sum + file.size, 0) <= data.together) return;
    event.stopPropagation();
    event.preventDefault();
    setTriggerValue("refused", (large.length ? large : files).map((file) => file.name));
    if (event.type == "change") event.target.value = "";
  }
  listening?.abort();
  const options = { capture: true, signal: (listening = new AbortController()).signal };
  for (const type of ["change", "drop"]) addEventListener(type, check, options);
  addEventListener("click", () => (clickedAt = main().scrollTop), options);
  const ask = (question) => setStateValue("asked", question);
  addEventListener("pointerdown", (event) => downloadLater(event, ask), options);
  addEventListener("keydown", () => (download = isHeldBack = null), options);
  function clicked(event) {
    if (!event.isTrusted) return;
    if (!isHeldBack) downloadLater(event, ask); // as by the keyboard
    if (isHeldBack) event.stopPropagation();
    isHeldBack = null;
  }
  addEventListener("click", clicked, options);
  addEventListener("focusin", keepFocus, options);
}
