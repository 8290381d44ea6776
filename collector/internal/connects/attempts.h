// SPDX-License-Identifier: MIT OR GPL-2.0-only
// The connects that are under way.
#pragma once

enum stage {
	ROUTING,   // connect() was called
	SEARCHING, // it has a route and a source address
	SENT,	   // it has a port
};

struct attempt {
	struct flow flow;
	__u64 since_ns; // when this stage began
	__u32 pid;
	__be16 port_before; // a socket that connects again still shows its last port
	__u8 stage;
	__u8 half_before; // the first_half when the search began
};

// By the socket's address. Storage on the socket would be simpler, but allocating it costs another microsecond.
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1024);
	__type(key, __u64);
	__type(value, struct attempt);
} attempts SEC(".maps");

// For when more are under way than that: there is one at most for each socket.
struct {
	__uint(type, BPF_MAP_TYPE_SK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct attempt);
} more_attempts SEC(".maps");

// Most hosts never need it, and are spared looking there.
static bool any_on_sockets;

static __always_inline struct attempt *attempt_of(void *sk)
{
	__u64 address = (__u64)sk; // a copy, since a pointer that has been a key is no longer trusted as one
	struct attempt *found = bpf_map_lookup_elem(&attempts, &address);
	return found || !any_on_sockets ? found : bpf_sk_storage_get(&more_attempts, sk, 0, 0);
}

static __always_inline struct attempt *new_attempt(void *sk)
{
	__u64 address = (__u64)sk;
	bpf_map_update_elem(&attempts, &address, &zeros, BPF_ANY);
	struct attempt *added = bpf_map_lookup_elem(&attempts, &address);
	if (added)
		return added;
	any_on_sockets = true;
	return bpf_sk_storage_get(&more_attempts, sk, 0, BPF_SK_STORAGE_GET_F_CREATE);
}

// It leaves storage on the socket, which goes when the socket does.
static __always_inline bool forget_in_map(void *sk)
{
	__u64 address = (__u64)sk;
	return bpf_map_delete_elem(&attempts, &address) == 0;
}

static __always_inline void forget(void *sk)
{
	if (!forget_in_map(sk))
		bpf_sk_storage_delete(&more_attempts, sk);
}
