// SPDX-License-Identifier: MIT OR GPL-2.0-only
// Where connects are counted. Failures have maps of their own, so that healthy connects can't take their room.
#pragma once

#define BUCKETS 160	// four to each power of two, up to 15 minutes
#define WAIT_BUCKETS 40 // one to each
#define REPEATS 3	// this many failures earn a flow a place in the reserve

// Set by the loader.
volatile const __u64 bucket_edges[256];

// How many times the collector has read. The hooks write under its lowest bit, while the collector reads the other.
volatile __u32 generation;

// One program's connects from one pool. Programs go by name, so a thousand short runs take one entry.
struct flow {
	__be32 source[4], destination[4]; // IPv4 as mapped
	__u64 name[2];
	__u64 netns;
	__u32 cgroup;
	__u16 port;
	__u8 binds_first, generation;
};

struct counts {
	__u32 attempted, connected, slow_searches, latest_pid;
};

struct durations {
	__u64 sum_ns;
	__u32 buckets[BUCKETS];
};

struct tally {
	struct counts counts;
	struct durations search, handshake;
};

// The ways to end with no connection.
enum ending {
	NO_PORT,
	REFUSED,
	TIMED_OUT,
	GAVE_UP,
	CANCELLED,
	UNROUTED,
	UNREACHABLE,
	PORT_CLASH,
	SELF_CONNECTED,
	OTHER_ERROR,
	ENDINGS
};

struct failures {
	struct counts counts; // what has no tally to go in
	__u32 ended[ENDINGS];
	__u32 clashed_port;
	__u64 waited_ns;
	__u32 waited[WAIT_BUCKETS];
};

#define FLOW_MAP(name, kind, entries, value_type) \
	struct {                                  \
		__uint(type, kind);               \
		__uint(max_entries, entries);     \
		__type(key, struct flow);         \
		__type(value, value_type);        \
	} name SEC(".maps")

FLOW_MAP(tallies, BPF_MAP_TYPE_HASH, 4096, struct tally);
FLOW_MAP(failures, BPF_MAP_TYPE_HASH, 8192, struct failures);

// For when failures is full, as a scanner makes it: only for no port, and for flows that keep failing.
FLOW_MAP(reserve, BPF_MAP_TYPE_HASH, 1024, struct failures);

// What found no room, under a flow that has only its namespace.
FLOW_MAP(left_out, BPF_MAP_TYPE_HASH, 512, struct failures);

// What found no room even there, and the times of all that have no tally. By generation.
struct overflow {
	struct tally tally;
	struct failures failures;
};
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 2);
	__type(key, __u32);
	__type(value, struct overflow);
} overflow SEC(".maps");

// What outlasts a generation.
struct history {
	__u32 left_out;	   // failures that found no room
	__u32 quiet_until; // the first generation in which a connect with no port is news again
};
FLOW_MAP(histories, BPF_MAP_TYPE_LRU_HASH, 2048, struct history);

// A record here wakes the collector, once in a generation.
static __u32 no_wakeup_until;
struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 4096); // the loader makes it a page
} wakeups SEC(".maps");

static const struct overflow zeros;

#define count(field) __sync_fetch_and_add(&(field), 1)

static __always_inline void *find_or_add(void *map, struct flow *flow)
{
	void *value = bpf_map_lookup_elem(map, flow);
	if (value)
		return value;
	bpf_map_update_elem(map, flow, &zeros, BPF_NOEXIST);
	return bpf_map_lookup_elem(map, flow);
}

static __always_inline struct overflow *overflow_of(struct flow *flow)
{
	__u32 index = flow->generation;
	return bpf_map_lookup_elem(&overflow, &index);
}

static __always_inline struct failures *left_out_of(struct flow *flow)
{
	struct flow namespace = {.netns = flow->netns, .generation = flow->generation};
	struct failures *found = find_or_add(&left_out, &namespace);
	if (found)
		return found;
	struct overflow *rest = overflow_of(flow);
	return rest ? &rest->failures : 0;
}

// The places for one step of a connect.
struct place {
	struct counts *counts;
	struct tally *times;
};

static __always_inline bool find_place(struct flow *flow, struct place *place)
{
	flow->generation = generation & 1;
	struct tally *tally = find_or_add(&tallies, flow);
	if (tally) {
		*place = (struct place){&tally->counts, tally};
		return true;
	}
	// A flow that has failed still gets its counts, so that the failures' share is known.
	struct failures *small = bpf_map_lookup_elem(&failures, flow) ?: bpf_map_lookup_elem(&reserve, flow) ?: left_out_of(flow);
	struct overflow *rest = overflow_of(flow);
	if (!small || !rest)
		return false;
	*place = (struct place){&small->counts, &rest->tally};
	return true;
}

static __always_inline struct history *history_of(struct flow *flow)
{
	struct flow lasting = *flow;
	lasting.generation = 0;
	return find_or_add(&histories, &lasting);
}

static __always_inline bool keeps_failing(struct flow *flow)
{
	struct history *history = history_of(flow);
	return history && ++history->left_out >= REPEATS;
}

static __always_inline struct failures *failures_of(struct flow *flow, enum ending ending)
{
	flow->generation = generation & 1;
	struct failures *found = find_or_add(&failures, flow);
	if (!found && (ending == NO_PORT || keeps_failing(flow)))
		found = find_or_add(&reserve, flow);
	return found ?: left_out_of(flow);
}

// It stays quiet about a flow that the collector's latest sample saw fail, or that its next will.
static __always_inline void wake_collector(struct flow *flow)
{
	__u32 now = generation;
	struct history *history = history_of(flow);
	if (now >= no_wakeup_until && (!history || now >= history->quiet_until)) {
		no_wakeup_until = now + 1;
		bpf_ringbuf_output(&wakeups, &now, sizeof now, 0);
	}
	if (history)
		history->quiet_until = now + 2;
}

static __always_inline __u64 bucket_of(__u64 ns)
{
	__u64 bucket = 0;
#pragma unroll
	for (int step = 128; step; step /= 2) {
		// A binary search without branches, each of which would double the verifier's work.
		__u64 longer = bucket_edges[bucket + step - 1] - ns;
		asm volatile("%0 >>= 63" : "+r"(longer));
		bucket += longer * step;
	}
	return bucket;
}

#define count_in(buckets, size, index)                                                          \
	do {                                                                                    \
		__u64 checked = (index);                                                        \
		barrier_var(checked); /* so that the index is the very register that is checked */ \
		if (checked >= (size))                                                          \
			checked = (size)-1;                                                     \
		barrier_var(checked);                                                           \
		count((buckets)[checked]);                                                      \
	} while (0)

static __always_inline void observe(struct durations *durations, __u64 ns)
{
	count_in(durations->buckets, BUCKETS, bucket_of(ns));
	__sync_fetch_and_add(&durations->sum_ns, ns);
}

static __always_inline void observe_wait(struct failures *failures, __u64 ns)
{
	count_in(failures->waited, WAIT_BUCKETS, (bucket_of(ns) + 3) / 4);
	__sync_fetch_and_add(&failures->waited_ns, ns);
}
