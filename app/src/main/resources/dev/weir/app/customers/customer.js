// One customer's page: plan, API keys, allowances, overrides, bans, and daily usage and spend.

import { allowanceTable, planNotes, refusalList } from "./allowances.js";
import { bansCard } from "./bans.js";
import { lookUpFrom } from "./caller.js";
import { dailyChart } from "./daily-chart.js";
import { attempt, element, onSubmit } from "./dom.js";
import { overridesCard } from "./overrides.js";
import { call } from "./session.js";
import { badge, counted, customerLink, fill, inheritedPlan, moment, needs, offer, part, planName, quiet, table, theirs } from "./ui.js";

const MAX_KEYS = 200;

/** Overrides and bans take a request for each counter key. */
const MAX_KEYS_WITH_OVERRIDES = 20;

const card = (title, ...children) =>
  part("section", "card stack", title, Object.assign(part("p", "error"), { role: "alert" }), ...children);
const heading = (text) => element("h2", {}, text);

/** Returns the page's cards. `summarize` is given the line that goes under the page's title. */
export async function customerPage(key, summarize) {
  const tenant = key.startsWith("tenant:") ? key.slice("tenant:".length) : null;
  const { plans } = await call("GET", "policy");
  const keyList = part("div", "stack");
  const planForm = tenant === null ? null : planChooser(tenant, plans, () => Promise.all([loadKeys(), allowances.load()]));

  async function loadKeys() {
    const { keys, more, plan } = await readCustomer(key, tenant);
    const owner = tenant === null && keys[0].tenant;
    planForm?.show(plan);
    summarize(element("a", { href: "#customers" }, "Customers"), " › ",
      ...(owner ? [customerLink(`tenant:${owner}`, theirs(owner)), " › "] : []),
      tenant === null ? "An API key" : `A tenant with ${more ? "over " : ""}${counted(keys.length, "API key")}, and ${plan ? `the plan ${planName(plan, plans)}` : "no plan of its own"}`);
    fill(keyList, keyTable(keys, plans), more ? quiet(`These are the newest ${MAX_KEYS}. Search for the others under Keys.`) : "");
    return keys.filter(({ status }) => status === "active");
  }

  const active = await loadKeys();
  const ids = active.map(({ id }) => `key:${id}`).filter((each) => each !== key);
  const keys = [key, ...ids.slice(0, MAX_KEYS_WITH_OVERRIDES)];
  const allowances = allowancesCard([[key, "The whole tenant"], ...active.map(({ id, name }) => [`key:${id}`, name ?? id])].slice(0, tenant === null ? 1 : undefined));
  const onChange = () => attempt(allowances, allowances.load);
  const bannable = keys.filter((each) => each.startsWith("key:"));
  return [
    usageCard(key),
    allowances,
    card(heading("Plan and API keys"), planForm ?? "", keyList),
    overridesCard({ keys, onChange }),
    bannable.length > 0 ? bansCard({ keys: bannable, onChange }) : "",
    ids.length > MAX_KEYS_WITH_OVERRIDES ? quiet(`Overrides and bans are shown for the newest ${MAX_KEYS_WITH_OVERRIDES} API keys. Search for the others' under Overrides.`) : "",
  ];
}

/** A tenant of users from tokens may have neither a plan nor an API key, and so no row. */
async function readCustomer(key, tenant) {
  if (tenant === null) return { keys: [await call("GET", `keys/${encodeURIComponent(key.slice("key:".length))}`)] };
  const [page, found] = await Promise.all([
    call("GET", `keys?${new URLSearchParams({ tenant, limit: MAX_KEYS })}`),
    call("GET", `tenants/${encodeURIComponent(tenant)}`).catch((failure) => (failure.status === 404 ? { plan: null } : Promise.reject(failure)))]);
  return { keys: page.keys, more: page.next_cursor !== null, plan: found.plan };
}

function planChooser(tenant, plans, onChange) {
  const select = element("select", { name: "plan" });
  const form = needs("admin", part("form", "fields plan-chooser",
    element("label", {}, "The tenant's plan, for its API keys that have none", select), element("button", {}, "Save plan")));
  onSubmit(form, async ({ plan }) => {
    await call("PUT", `tenants/${encodeURIComponent(tenant)}`, { plan: plan || null });
    await onChange();
  });
  form.show = (saved) => {
    const unknown = saved === null || plans.includes(saved) ? [] : [[planName(saved, plans), saved]];
    offer(select, [[`None, so ${plans[0]}`, ""], ...unknown, ...plans.map((plan) => [plan])]);
    select.value = saved ?? "";
  };
  return form;
}

function keyTable(keys, plans) {
  return table(["API key", "Plan", "Status", "Last used"], keys.map((key) => [
    element("div", {}, customerLink(`key:${key.id}`, theirs(key.name ?? "Unnamed")), quiet(`key:${key.id}`)),
    key.plan ? planName(key.plan, plans) : inheritedPlan(key, plans),
    badge(key.status, { active: "good", expired: "warn", revoked: "bad" }[key.status]),
    key.last_used_at ? moment(key.last_used_at) : quiet("Not seen"),
  ]), "It has no API keys.");
}

/** `choices` are pairs of a counter key and its name. A sole API key's view includes its tenant's allowances. */
function allowancesCard(choices) {
  const select = element("select", { className: "small", ariaLabel: "Whose allowances", hidden: choices.length === 1 },
    ...choices.map(([key, name]) => new Option(name, key)));
  select.selectedIndex = choices.length === 2 ? 1 : 0;
  const place = part("div", "stack allowances");
  const refresh = element("button", { type: "button", className: "small" }, "Refresh");
  const made = card(part("div", "title", heading("Allowances"), part("div", "row", select, refresh)), place);
  made.load = async (outcome) => {
    const caller = select.value;
    const report = await call("POST", "callers/lookup", { caller });
    if (caller !== select.value) return made.load();
    fill(place,
      outcome ? part("p", "note", outcome) : "",
      report.plan_assumed ? quiet(`Its plan is not known, so these are the limits of ${report.plan}.`) : planNotes(report),
      allowanceTable(report, made.load, choices.length > 1 ? "No rule counts by the tenant. Choose one of its API keys." : "No rule counts it."),
      ...refusalList(report, lookUpFrom));
  };
  select.onchange = refresh.onclick = () => attempt(made, () => {
    fill(place);
    return made.load();
  });
  attempt(made, made.load);
  return made;
}

function usageCard(key) {
  const select = element("select", { className: "small", ariaLabel: "Days of usage" },
    ...[7, 30, 90].map((days) => new Option(`Last ${days} days`, days, false, days === 30)));
  const place = part("div", "tiles daily");
  const title = element("div", {}, heading("Daily usage and spend"), quiet("Today's figures can be two minutes behind."));
  const made = card(part("div", "title", title, select), place);
  async function load() {
    const days = select.value;
    fill(place);
    const usage = await call("GET", `customers/usage?${new URLSearchParams({ key, days })}`);
    if (days !== select.value) return load();
    fill(place, ...usage.series.map((series) => dailyChart(series, usage.from)),
      usage.series.length === 0 ? part("p", "empty", "Nothing was recorded on these days. A rule keeps usage once it has record: true.") : "",
      usage.complete ? "" : part("p", "note warn", "This tenant has too many API keys to add up. Those that were used least lately are left out."));
  }
  select.onchange = () => attempt(made, load);
  attempt(made, load);
  return made;
}
