<script lang="ts">
import type { Host, Severity } from "../api/types.ts";
import { navigate, route } from "../app/router.svelte.ts";
import { MEANINGS } from "../text/glossary.ts";
import { count, counted } from "../text/numbers.ts";
import Choices from "../ui/Choices.svelte";
import Empty from "../ui/Empty.svelte";
import Few from "../ui/Few.svelte";
import Search from "../ui/Search.svelte";
import { SEVERITIES, WORST_FIRST } from "../ui/severity.ts";
import Term from "../ui/Term.svelte";
import HostRow from "./HostRow.svelte";
import { ORDERS, selectHosts } from "./selection.ts";

const { hosts }: { hosts: Host[] } = $props();

const only = $derived(route.param("severity"));
const sort = $derived(ORDERS.has(route.param("sort")) ? route.param("sort") : "");
const selected = $derived(selectHosts(hosts, route.param("q"), only, sort));

const countWith = (severity: Severity): number => hosts.filter((host) => host.severity === severity).length;

const filters = $derived([
  { label: `All ${count(hosts.length)}`, href: route.with({ severity: "" }), current: !only },
  ...WORST_FIRST.filter((severity) => severity === only || countWith(severity)).map((severity) => ({
    label: `${SEVERITIES[severity].label} ${count(countWith(severity))}`,
    href: route.with({ severity }),
    current: severity === only,
    severity,
  })),
]);
</script>

<div class="row">
  <Choices name="Filter by status" choices={filters} />
  <Search label="Search hosts" />
  <select
    aria-label="Sort"
    value={sort}
    onchange={(event) => navigate(route.with({ sort: event.currentTarget.value }), { replace: true })}
  >
    {#each ORDERS as [value, { label }]}
      <option {value}>{label}</option>
    {/each}
  </select>
</div>
<p class="unseen" role="status">{counted(selected.length, "host")} shown</p>

{#if selected.length}
  <Few items={selected} first={20}>
    {#snippet children(shown)}
      <div class="card">
        <table>
          <thead>
            <tr>
              <th class="status">Status</th>
              <th>Host</th>
              <th class="pool">Fullest <Term word="pool" meaning={MEANINGS.pool} /></th>
              <th class="number figure"><Term word="Search" meaning={MEANINGS.search} /> p99</th>
              <th class="number figure"><Term word="Handshake" meaning={MEANINGS.handshake} /> p99</th>
              <th class="number trend">Last hour</th>
            </tr>
          </thead>
          <tbody>
            {#each shown as host (host.name)}
              <HostRow {host} />
            {/each}
          </tbody>
        </table>
      </div>
    {/snippet}
  </Few>
  <small>
    The mark on a bar is where the search for a port gets slow.
    {#if selected.some(({ pool }) => pool && !pool.exact)}
      A number with ≈ is <Term word="inferred" meaning={MEANINGS.inferred} />.
    {/if}
  </small>
{:else}
  <Empty title="No host matches"><a href={route.with({ q: "", severity: "" })}>Show all hosts</a></Empty>
{/if}

<style>
table {
  table-layout: fixed;
}
.status {
  width: 7.5rem;
}
.pool {
  width: 26%;
}
.figure {
  width: 7.25rem;
}
.trend {
  width: 9.5rem;
}

@media (width < 60rem) {
  table,
  tbody {
    display: block;
  }
  thead {
    display: none;
  }
  tbody > :global(:first-child) {
    border: 0;
  }
}
</style>
