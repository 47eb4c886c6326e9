// Signs in, shows the view that the address names, and keeps it fresh.

import { $, onSubmit } from "./dom.js";
import { call, identify, isSignedIn, may, signIn, signOut, takeSignOutReason } from "./session.js";
import { nodeProblems } from "./nodes.js";
import { badge, part, refill, theirs } from "./ui.js";

// Each tab has a module of its name.
const names = [...$("tabs").children].map((tab) => tab.hash.slice(1));
const VIEWS = Object.fromEntries(await Promise.all(names.map(async (name) => [name, await import(`./${name}.js`)])));
const REFRESH_MILLIS = 2500;

let current;
let opened = false;
let paused = false;
let busy = 0;

/** A view that is not `live` is loaded once each time that it is opened. */
async function refresh() {
  const view = VIEWS[current];
  const address = location.hash;
  const problems = [];
  busy++;
  try {
    await showOperator();
    const status = await call("GET", "status");
    problems.push(...status.problems.map((problem) => problem.summary));
    describe(status);
    const nodes = await readNodes(status, problems);
    if (address === location.hash && (!opened || (view.live && !(paused && view === VIEWS.overview)))) {
      await view.show(status, nodes);
      opened ||= address === location.hash;
    }
  } catch (failure) {
    problems.push(failure.message);
  } finally {
    busy--;
  }
  refill($("problems"), problems, () => problems.map((text) => part("p", "note bad", text)));
}

/** The views work without the list, which needs the database. */
async function readNodes({ database }, problems) {
  if (!database.shared || !database.up) return [];
  try {
    const { nodes } = await call("GET", "nodes");
    problems.push(...nodeProblems(nodes));
    return nodes;
  } catch (failure) {
    problems.push(`The other nodes could not be listed. ${failure.message}`);
    return [];
  }
}

/** After a change of role the view is drawn again, or left if the role may not see it. */
async function showOperator() {
  const before = document.body.dataset.role;
  const session = await identify();
  refill($("operator"), session, () => [theirs(session.name), " ", badge(session.role)]);
  if (before && before !== session.role) opened = false;
  if (!may($("tabs").querySelector("[aria-current]")?.dataset.needs ?? "viewer")) location.hash = "overview";
}

function describe(status) {
  const say = (css, text) => document.querySelectorAll(css).forEach((place) => refill(place, text, () => text));
  say(".node", `You are connected to the node “${status.node}”, which runs Weir ${status.version}.`);
  say(".database-scope", status.database.shared ? "Shared by all nodes on this database." : "Kept on this node alone.");
  say("#caller-scope", status.store.shared ? "Allowances are shared by all nodes on this store." : "Allowances are counted on this node alone.");
  document.querySelector('#tabs [href="#links"]').hidden = !status.links;
}

function open() {
  // A view reads the rest of the address itself, as in #customers/tenant:acme.
  const [name] = location.hash.slice(1).split("/");
  current = Object.hasOwn(VIEWS, name) ? name : "overview";
  for (const tab of $("tabs").children) {
    const here = tab.hash === `#${current}`;
    tab.ariaCurrent = here ? "page" : null;
    $(`${tab.hash.slice(1)}-view`).hidden = !here;
    if (here) document.title = `${tab.textContent} · Weir`;
  }
  reload();
}

function reload() {
  opened = false;
  refresh();
}

function start() {
  $("sign-in").hidden = true;
  $("tabs").hidden = $("sign-out").hidden = false;
  addEventListener("hashchange", () => {
    open();
    $(`${current}-view`).querySelector("h1").focus();
  });
  setInterval(() => busy || document.hidden || refresh(), REFRESH_MILLIS);
  open();
}

$("sign-out").onclick = signOut;
$("minutes").onchange = $("scope").onchange = reload;
$("pause").onclick = () => {
  paused = !paused;
  $("pause").textContent = paused ? "Resume" : "Pause";
};
onSubmit($("sign-in").querySelector("form"), async ({ token }) => {
  await signIn(token.trim());
  $("sign-in").querySelector("form").reset();
  start();
});

if (isSignedIn()) {
  start();
} else {
  $("sign-in").hidden = false;
  $("sign-in").querySelector(".error").textContent = takeSignOutReason();
  $("sign-in").querySelector("input").focus();
}
