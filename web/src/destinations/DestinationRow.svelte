<script lang="ts">
import type { Destination } from "../api/types.ts";
import { destinationPath } from "../app/router.svelte.ts";
import { counted, percent } from "../text/numbers.ts";
import ConnectsRow from "./ConnectsRow.svelte";
import { withName } from "./destination.ts";

const { destination }: { destination: Destination } = $props();
const { name, severity, headline, spread, fullness, connects, host_count, hosts, clients } = $derived(destination);
</script>

<!-- Each host has its own usual handshake and its own DNAT rules. These are the worst host's. -->
<ConnectsRow
  {severity}
  title={withName(destination.destination, name)}
  href={destinationPath(destination.destination)}
  {headline}
  ignored={host_count === clients.length && clients.every((client) => client.ignored)}
  backends={clients[0]?.backends}
  {connects}
  p99={destination.handshake_p99_ns}
  usual={clients[0]?.usual_handshake_ns}
>
  {#if spread}
    <p>{spread.text}</p>
  {/if}
  <small>
    From {counted(host_count, "host")}
    {#if fullness !== null && hosts.length}
      · its fullest pool is {percent(fullness)} in use, on {hosts[0].name}
    {/if}
  </small>
</ConnectsRow>
