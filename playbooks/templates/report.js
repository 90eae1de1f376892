// Text from a host only ever becomes a text node. Every filter is a term of the search, which lives in the address.
const ROWS_AT_ONCE = 100;
const CAUSES_AT_FIRST = 5;
const CONDITIONS = {
  working: ["good", "works", "work"],
  attention: ["bad", "needs attention", "need attention"],
  offline: ["quiet", "is offline", "are offline"],
  removed: ["quiet", "is removed", "are removed"],
};
const VERDICT_TONES = { passed: "good", failed: "bad", untouched: "warn", pending: "quiet" };
const KIND_TONES = { fault: "bad", flag: "warn", offline: "quiet", advice: "info", old: "quiet" };

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);
const values = JSON.parse(byId("values").textContent);
const rows = report.rows.map((row) => Object.fromEntries(report.fields.map((name, at) => [name, values[row[at]]])));
const { causes } = report;
const total = hostsOf(rows).length;
const search = byId("search");
let matching = rows;

for (const cause of causes)
  for (const number of cause.rows) rows[number].causes = [...(rows[number].causes ?? []), cause.id];

function hostsOf(some) {
  return [...new Set(some.map((row) => row.host))];
}

// Searching

const notesOf = (row) => [
  row.inThisRun ? "this-run" : "earlier",
  row.source === "pull" && "pulled",
  row.gate && "gate-failed",
  row.isRefused && "refused",
  row.problems.some(([kind]) => kind === "advice") && "advice",
];
const WHOLE_FIELDS = {
  is: (row) => [row.hostCondition, ...notesOf(row)],
  status: (row) => [row.status],
  flag: (row) => row.flags,
  cause: (row) => row.causes ?? [],
  check: (row) => row.problems.map(([, name]) => name),
  release: (row) => [row.release],
  node: (row) => [row.versions.node],
  rollout: (row) => [row.rollout],
};
const PART_FIELDS = {
  host: (row) => [row.host],
  user: (row) => [row.user, ...row.unlisted],
  agent: (row) => [row.agent],
  problem: (row) => row.problems.flatMap(([, name, detail]) => [name, detail]),
};
const FIELDS = new Map(Object.entries({ ...PART_FIELDS, ...WHOLE_FIELDS }));
const anyField = (row) => [
  ...Object.values(PART_FIELDS).flatMap((field) => field(row)),
  ...row.flags,
  ...row.sessions.flat(),
  ...WHOLE_FIELDS.is(row),
  ...CONDITIONS[row.hostCondition].slice(1),
  row.status,
  row.release,
  row.rollout,
];
const personOf = (row) => [...PART_FIELDS.user(row), row.host];
// Of the terms of `is:`, only those that no host can have together are alternatives.
const IS_KINDS = [Object.keys(CONDITIONS), ["this-run", "earlier"]];
// At this strength a collator knows the letters that have no decomposition, such as the stroked o and l.
const collator = new Intl.Collator("en", { sensitivity: "base" });
const PLAIN_LETTERS = [..."abcdefghijklmnopqrstuvwxyz", "ss", "ae", "oe"];

function folded(text) {
  if (/^[ -~]*$/.test(text)) return String(text).toLowerCase();
  const bare = String(text)
    .toLowerCase()
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "");
  return bare.replace(/[\u00df-\u024f]/g, (one) => PLAIN_LETTERS.find((plain) => !collator.compare(one, plain)) ?? one);
}

function textsOf(row, field) {
  row.texts ??= {};
  row.texts[field] ??= (FIELDS.get(field) ?? (field ? personOf : anyField))(row).filter(Boolean).map(folded);
  return row.texts[field];
}

function termsOf(query) {
  return (query.match(/(?:"[^"]*"?|[^\s"])+/g) ?? []).map((typed) => {
    const [, minus, name = "", rest] = typed.match(/^(-?)(?:(\w+):)?(.*)$/s);
    const field = FIELDS.has(name.toLowerCase()) ? name.toLowerCase() : "";
    const text = field ? rest : typed.slice(minus.length);
    return { typed, field, isNegated: Boolean(minus), text: folded(text.replaceAll('"', "")) };
  });
}

/** A word that a user's name starts with means that person, so "tim" does not find "timed out". */
function asName(term) {
  const startsName = (user) => user.startsWith(term.text) || user.split(/[._-]/).includes(term.text);
  const isName = !term.field && rows.some((row) => textsOf(row, "user").some(startsName));
  return isName ? { ...term, field: "person", isAlone: true } : term;
}

function groupOf(term) {
  if (term.field === "is") return IS_KINDS.find((kind) => kind.includes(term.text)) ?? term;
  return (!term.isAlone && term.field) || term;
}

/** A row has to match every term, except that terms of one field are alternatives. An exclusion takes out the host. */
function rowsFor(query) {
  const terms = termsOf(query).filter((term) => term.text);
  const { wanted = [], barred = [] } = Object.groupBy(terms.map(asName), (one) =>
    one.isNegated ? "barred" : "wanted",
  );
  const groups = [...Map.groupBy(wanted, groupOf).values()];
  const matchesAny = (row, some) =>
    some.some(({ field, text }) =>
      textsOf(row, field).some((one) => (field in WHOLE_FIELDS ? one === text : one.includes(text))),
    );
  const excluded = new Set(hostsOf(rows.filter((row) => matchesAny(row, barred))));
  return rows.filter((row) => !excluded.has(row.host) && groups.every((group) => matchesAny(row, group)));
}

/** The playbook that mends what the search selects, if there is one. */
function remedyFor(query) {
  const remedies = termsOf(query).map(({ field, text, isNegated }) => {
    if (isNegated) return null;
    if (field === "cause") return causes.find(({ id }) => id === text)?.playbook;
    const isBehind = field === "release" && text !== report.release;
    const isUnfinished = field === "rollout" && text !== "passed";
    return isBehind || isUnfinished || (field === "flag" && text === "outdated") ? "rollout" : null;
  });
  return remedies.find((name) => name && name !== "report") ?? remedies.find(Boolean);
}

// Drawing

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.flat().filter(Boolean));
  return made;
}

const number = (count) => count.toLocaleString();
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const tag = (kind, name) => element("span", { class: "tag", "data-tone": KIND_TONES[kind] }, name);
const withCode = (text) => text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? element("code", {}, part) : part));
const bar = (count) => element("span", { class: "bar", style: `--share: ${(100 * count) / (total || 1)}%` });
const figure = (count) => element("b", { class: "count" }, number(count));
const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const ages = new Intl.RelativeTimeFormat("en");

function age(stamp) {
  const minutes = Math.trunc((new Date(stamp) - Date.now()) / 60_000);
  if (minutes === 0) return "just now";
  if (Math.abs(minutes) < 60) return ages.format(minutes, "minute").replace(/minutes?/, "min");
  const hours = Math.trunc(minutes / 60);
  return Math.abs(hours) < 48 ? ages.format(hours, "hour") : ages.format(Math.trunc(hours / 24), "day");
}

function time(stamp, { isBrief = false } = {}) {
  if (!stamp || Number.isNaN(Date.parse(stamp))) return "never";
  const local = dates.format(new Date(stamp));
  const shown = isBrief ? [] : [`${local}, `];
  return element("time", { datetime: stamp, title: local }, shown, element("span", { "data-age": stamp }, age(stamp)));
}

/** A button that shows the number of hosts that its term finds. */
function filter(term, attributes, content) {
  const count = hostsOf(rowsFor(term)).length;
  const button = element("button", { type: "button", "data-term": term, ...attributes }, content(count));
  return Object.assign(button, { count });
}

function entry(term, label, tone, { hasBar = false } = {}) {
  const content = (count) => [element("span", {}, label), " ", figure(count), hasBar && bar(count)];
  return filter(term, { class: "entry", "data-tone": tone }, content);
}

function drawConditions() {
  const tiles = Object.entries(CONDITIONS).map(([name, [tone, one, many]]) => {
    const content = (count) => [figure(count), ` ${count === 1 ? one : many}`, bar(count)];
    const tile = filter(`is:${name}`, { class: "tile" }, content);
    tile.dataset.tone = tile.count ? tone : "quiet";
    return (tile.count > 0 || name !== "removed") && tile;
  });
  byId("conditions").append(...tiles.filter(Boolean));
}

function drawRollout({ halted, at, labels }) {
  const outcome = halted ? "The rollout stopped at its failure budget" : "The rollout ran to its end";
  const counts = Object.entries(VERDICT_TONES).map(([verdict, tone]) => {
    const attributes = { "data-tone": tone, title: labels[verdict] };
    return filter(`rollout:${verdict}`, attributes, (count) => [figure(count), ` ${verdict}`]);
  });
  byId("rollout").append(
    element("h2", { "data-tone": halted ? "bad" : "good" }, outcome, ", ", time(at, { isBrief: true })),
    ...counts,
  );
  byId("rollout").hidden = false;
}

function drawCauses() {
  const buttons = causes.map(({ id, kind, name, detail, fix, varies }) =>
    filter(`cause:${id}`, { class: "cause", "data-tone": KIND_TONES[kind] }, (count) => [
      figure(count),
      element(
        "span",
        {},
        kind === "old" && tag(kind, "old"),
        tag(kind, name),
        " ",
        varies && element("i", { class: "quiet" }, "e.g. "),
        withCode(detail),
      ),
      element("span", { class: "quiet" }, "Fix: ", withCode(fix)),
    ]),
  );
  byId("causes").append(element("h2", {}, "Causes, in hosts"), ...buttons);
  if (!causes.length)
    byId("causes").append(element("p", { class: "quiet" }, "No check fails, and nothing is flagged."));
  const rest = buttons.slice(CAUSES_AT_FIRST);
  if (rest.length < 2) return;
  const all = element("button", { type: "button", class: "all" });
  const show = (isOpen) => {
    for (const button of rest) button.hidden = !isOpen;
    all.ariaExpanded = isOpen;
    all.textContent = isOpen ? "Show fewer causes" : `Show ${counted(rest.length, "more cause")}`;
  };
  all.addEventListener("click", () => show(all.ariaExpanded === "false"));
  byId("causes").append(all);
  show(false);
}

function drawReleases() {
  const newestFirst = (one, other) => other.localeCompare(one, "en", { numeric: true });
  const releases = [...new Set(rows.map((row) => row.release))].filter(Boolean).sort(newestFirst);
  const entries = releases.map((release) => {
    const isCurrent = release === report.release;
    const label = [release, isCurrent && element("span", { class: "quiet" }, " current")];
    return entry(`release:${release}`, label, isCurrent ? "good" : "warn", { hasBar: true });
  });
  const none = element("p", { class: "quiet" }, "No install has been seen.");
  byId("releases").append(element("h2", {}, "Releases in use"), ...(entries.length ? entries : [none]));
}

function drawNotes() {
  const entries = [
    entry("is:gate-failed", "Failed the gate", "bad"),
    entry("is:refused", "Refused the login", "bad"),
    entry("is:this-run", "In this run", "quiet"),
    entry("is:earlier", "Known from before", "quiet"),
    entry("is:pulled", "Sent in by the host", "quiet"),
    entry("is:advice", "With advice", "info"),
    entry("flag:stale", "Stale", "warn"),
  ];
  byId("notes").append(element("h2", {}, "Hosts"), ...entries.filter((one) => one.count));
}

function drawUse({ weeks, fewest }) {
  const week = Object.values(weeks).at(-1);
  const most = Math.max(...Object.values(weeks).map((one) => one?.accounts ?? 0));
  const few = `fewer than ${fewest} accounts`;
  const amount = (count, label) => element("span", {}, figure(count), ` ${label}`);
  const columns = Object.entries(weeks).map(([monday, one]) => {
    const title = `Week of ${monday}: ${one ? counted(one.accounts, "account") : few}`;
    const attributes = { role: "img", title, style: `--share: ${(one?.accounts ?? 0) / most}` };
    return element("span", attributes, one ? number(one.accounts) : "");
  });
  const served = ["recalls", "digests", "fixes"].flatMap((use) => (week?.[use] ? amount(week[use], use) : []));
  const agents = Object.entries(week?.agents ?? {}).map(([agent, count]) => amount(count, `with ${agent}`));
  const lines = week
    ? [[amount(week.accounts, "accounts used memory"), ...agents], served]
    : [`Counted for ${few}, so not shown.`];
  byId("use").append(
    element(
      "div",
      {},
      element("h2", {}, "Use this week"),
      lines.map((line) => element("p", {}, line)),
    ),
  );
  if (most)
    byId("use").append(
      element("figure", {}, columns, element("figcaption", { class: "quiet" }, "Accounts, in the last twelve weeks")),
    );
}

function toneOf(row) {
  if (row.gate) return "bad";
  if (row.condition !== "attention") return CONDITIONS[row.condition][0];
  return row.problems[0]?.[0] === "flag" ? "warn" : "bad";
}

function summaryOf(row) {
  const known = row.lastKnown && `Was ${row.lastKnown.status}. `;
  const tags = row.problems.filter(([, name]) => name !== "connection").map(([kind, name]) => tag(kind, name));
  if (row.gate && row.problems[0]?.[1] !== "gate") tags.unshift(tag("fault", "gate"));
  return element(
    "summary",
    { class: "columns" },
    element("b", { class: "host" }, row.host),
    element("span", { class: "user" }, row.user || "-"),
    element("span", { class: "agent" }, row.agent),
    element("span", { class: "status" }, row.status),
    element("span", { class: "problem quiet" }, tags, known, row.problems[0]?.[2]),
    element("span", { class: "seen quiet" }, time(row.seenAt, { isBrief: true })),
  );
}

function findingsOf(row) {
  const finding = (tone, name, ...content) =>
    element("dl", { class: "finding", "data-tone": tone }, element("dt", {}, name), element("dd", {}, ...content));
  const fixed = (fix) => [element("br", {}), element("b", {}, "Fix: "), ...withCode(fix)];
  const isExplained = row.problems.some(([, name]) => name === "gate");
  return [
    row.gate && !isExplained && finding("bad", "gate", row.gate),
    ...row.problems.map(([kind, name, detail, fix]) => finding(KIND_TONES[kind], name, withCode(detail), fixed(fix))),
    ...(row.lastKnown?.checks ?? []).map(({ name, detail, fix }) =>
      finding("quiet", `${name}, when last seen`, withCode(detail), fixed(fix)),
    ),
  ];
}

function factsOf(row) {
  const listed = (pairs, show) => Object.entries(pairs).map(show).filter(Boolean).join(", ");
  const origin = row.source === "pull" ? ", as the host sent it in" : !row.inThisRun && ", by an earlier run";
  const skipped = Map.groupBy(row.skipped, ([, reason]) => reason);
  const facts = [
    ["Last seen", [time(row.seenAt), row.seenAt && origin]],
    ["Last known", row.lastKnown && [row.lastKnown.status, ...row.flags].join(", ")],
    ["Rollout", row.rollout],
    ["Versions", listed(row.versions, ([part, version]) => version && `${part} ${version}`)],
    ["Policy", listed({ ...row.policy, ...row.places }, ([key, value]) => `${key}=${JSON.stringify(value)}`)],
    ...row.sessions.map(([id, pid, at, state]) => ["Session", [`${id}, process ${pid}, `, time(at), `. ${state}`]]),
    ["Passed", row.passed.join(", ")],
    ...[...skipped].map(([reason, checks]) => ["Skipped", `${checks.map(([name]) => name).join(", ")}: ${reason}`]),
  ];
  const parts = facts.flatMap(([name, fact]) => (fact ? [element("dt", {}, name), element("dd", {}, fact)] : []));
  return element("dl", { class: "facts" }, parts);
}

function rowOf(row) {
  const details = element("details", { "data-tone": toneOf(row) }, summaryOf(row));
  const fill = () => details.append(element("div", {}, findingsOf(row), factsOf(row)));
  details.addEventListener("toggle", fill, { once: true });
  return details;
}

function printedRowOf(row) {
  const body = element("div", {}, findingsOf(row));
  return element("details", { "data-tone": toneOf(row), open: "" }, summaryOf(row), body);
}

function drawMoreRows() {
  const drawn = byId("rows").childElementCount;
  byId("rows").append(...matching.slice(drawn, drawn + ROWS_AT_ONCE).map(rowOf));
  const left = matching.length - byId("rows").childElementCount;
  byId("more").hidden = left === 0;
  byId("more").textContent = `Show more (${counted(left, "row")} left)`;
}

function drawCommand() {
  const limit = hostsOf(matching).join(",");
  const quoted = /^[\w.,-]*$/.test(limit) ? limit : `'${limit.replaceAll("'", "'\\''")}'`;
  const words = ["ansible-playbook", `dkg.fleet.${byId("playbook").value}`, report.inventory, "--limit", quoted];
  // An empty --limit would mean every host.
  byId("command").value = limit && words.filter(Boolean).join(" ");
  byId("copy").disabled = !limit;
  byId("copy").textContent = "Copy";
}

function drawMatches() {
  const terms = termsOf(search.value).map((term) => term.typed);
  matching = rowsFor(search.value);
  for (const button of document.querySelectorAll("[data-term]"))
    button.ariaPressed = terms.includes(button.dataset.term);
  const hosts = terms.length
    ? `${number(hostsOf(matching).length)} of ${counted(total, "host")}`
    : counted(total, "host");
  byId("matches").textContent = `${hosts}, ${counted(matching.length, "row")}`;
  byId("clear").hidden = !terms.length;
  byId("nothing").hidden = matching.length > 0;
  byId("rows").replaceChildren();
  drawMoreRows();
  byId("playbook").value = chosenPlaybook ?? remedyFor(search.value) ?? report.playbooks[0];
  drawCommand();
}

// Acting

let chosenPlaybook = null;
let isTyping = false;
let rowsOnScreen = [];

/** Back undoes one click, one choice of a playbook, or all that was typed in one go. */
function writeAddress({ byTyping = false } = {}) {
  const state = Object.entries({ q: search.value, playbook: chosenPlaybook }).filter(([, value]) => value);
  const address = location.href.split("#")[0] + (state.length ? `#${new URLSearchParams(state)}` : "");
  history[byTyping && isTyping ? "replaceState" : "pushState"](null, "", address);
  isTyping = byTyping;
}

function searchFor(query, options) {
  search.value = query;
  if (remedyFor(query)) chosenPlaybook = null;
  drawMatches();
  writeAddress(options);
}

function readAddress() {
  const state = new URLSearchParams(location.hash.slice(1));
  search.value = state.get("q") ?? "";
  chosenPlaybook = report.playbooks.find((name) => name === state.get("playbook")) ?? null;
  isTyping = false;
  drawMatches();
}

/** A button's term takes the place of other buttons' terms, or with Shift joins them. What was typed stays. */
function toggle(term, isAdding) {
  const ofButtons = new Set([...document.querySelectorAll("[data-term]")].map((button) => button.dataset.term));
  const terms = termsOf(search.value).map(({ typed }) => typed);
  const kept = terms.filter((one) => one !== term && (isAdding || terms.includes(term) || !ofButtons.has(one)));
  searchFor((terms.includes(term) ? kept : [...kept, term]).join(" "));
}

async function copyCommand() {
  byId("command").select();
  try {
    await navigator.clipboard.writeText(byId("command").value);
    byId("copy").textContent = "Copied";
  } catch {
    byId("copy").textContent = "Press Ctrl+C"; // a page that is served over plain http has no clipboard
  }
}

byId("made").append(`${counted(total, "host")} \u00b7 `, time(report.generatedAt));
byId("playbook").append(...report.playbooks.map((name) => element("option", {}, name)));
byId("fields").append(
  ...withCode(
    `Search by ${[...FIELDS.keys()].map((name) => `\`${name}:\``).join(" ")} \u00b7 \`-word\` leaves out \u00b7 ` +
      '`"two words"` stay together \u00b7 `/` goes to the search \u00b7 Shift and a click combines filters',
  ),
);
drawConditions();
if (report.rollout) drawRollout(report.rollout);
drawCauses();
drawReleases();
drawNotes();
drawUse(report.use);
readAddress();

search.addEventListener("input", () => searchFor(search.value, { byTyping: true }));
byId("clear").addEventListener("click", () => {
  searchFor("");
  search.focus();
});
byId("more").addEventListener("click", drawMoreRows);
byId("copy").addEventListener("click", copyCommand);
byId("playbook").addEventListener("change", (event) => {
  chosenPlaybook = event.target.value;
  drawCommand();
  writeAddress();
});
addEventListener("click", (event) => {
  const term = event.target.closest("[data-term]")?.dataset.term;
  if (!term) return;
  toggle(term, event.shiftKey);
  if (matchMedia("(max-width: 60rem)").matches) search.scrollIntoView();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search) return;
  event.preventDefault();
  search.focus();
});
addEventListener("popstate", readAddress);
addEventListener("beforeprint", () => {
  rowsOnScreen = [...byId("rows").children];
  byId("rows").replaceChildren(...matching.map(printedRowOf));
});
addEventListener("afterprint", () => byId("rows").replaceChildren(...rowsOnScreen));
setInterval(() => {
  for (const one of document.querySelectorAll("[data-age]")) one.textContent = age(one.dataset.age);
}, 60_000);
