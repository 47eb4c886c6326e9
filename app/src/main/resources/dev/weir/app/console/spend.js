// The overview's tokens and money, by tenant or plan and by model.

import { $, element } from "./dom.js";
import { counted, dollars, moment, number, quiet, refill, table, theirs } from "./ui.js";

/** For each choice, the report's list and the headings of the columns that name a row. */
const GROUPS = {
  tenants: ["tenants", "Tenant"],
  plans: ["plans", "Plan"],
  models: ["models", "Model"],
  "tenant-models": ["tenants", "Tenant", "Model"],
  "plan-models": ["plans", "Plan", "Model"],
};

let latest;

$("spend-by").onchange = () => showSpend(latest);

export function showSpend(report) {
  latest = report;
  const { since, total } = report;
  const [list, ...headings] = GROUPS[$("spend-by").value];
  const rows = report[list].flatMap((row) =>
    headings.length === 1 ? [[row, row.name]] : row.models.map((model) => [model, row.name, model.name]));
  $("spend-card").hidden = total.calls === 0;
  refill($("spend-total"), [since, total], () => {
    const price = total.unpriced_calls === total.calls ? "" : `${dollars(total.microdollars)} for `;
    return `${price}${counted(total.input_tokens + total.output_tokens, "token")} in ${counted(total.calls, "call")} since ${moment(since)}`;
  });
  refill($("spend"), [headings, rows], () =>
    table([...headings, "Calls", "Estimated", "Tokens in", "Cached", "Tokens out", "Cost"], rows.map(([row, ...names]) => [
      ...names.map((name) => element("b", {}, theirs(name))),
      ...[row.calls, row.estimated_calls, row.input_tokens, row.cached_input_tokens, row.output_tokens].map(number),
      cost(row),
    ]), ""));
}

/** A model with no price must not read as free. */
function cost({ calls, unpriced_calls, microdollars }) {
  if (unpriced_calls === calls) return "No price";
  return element("div", {}, dollars(microdollars), unpriced_calls > 0 ? quiet(`and ${counted(unpriced_calls, "call")} with no price`) : "");
}
