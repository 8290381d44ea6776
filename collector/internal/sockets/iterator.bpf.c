//go:build ignore

// SPDX-License-Identifier: MIT OR GPL-2.0-only
// One row for each TCP socket of the reader's namespace, with what sock_diag can't say:
// whether bind() touched its port, and whether its TIME_WAIT may be reused.
#include <linux/bpf.h>
#include <linux/types.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

// The fields that are read. The loader finds where the running kernel keeps them.
#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
struct in6_addr {
	union {
		__u32 u6_addr32[4];
	} in6_u;
};
struct sock_common {
	__u32 skc_daddr, skc_rcv_saddr;
	__u16 skc_dport, skc_num, skc_family;
	unsigned char skc_state;
	unsigned char skc_reuse : 4;
	unsigned char skc_ipv6only : 1;
	int skc_bound_dev_if;
	struct in6_addr skc_v6_daddr, skc_v6_rcv_saddr;
};
struct sock {
	__u8 sk_userlocks : 4;
	__u32 sk_ack_backlog, sk_max_ack_backlog;
};
struct inet_sock {
	struct sock sk;
};
struct inet_bind_bucket {
	signed char fastreuse, fastreuseport;
};
struct inet_connection_sock {
	struct inet_sock icsk_inet;
	struct inet_bind_bucket *icsk_bind_hash;
	__u8 icsk_retransmits;
};
struct tcp_sock {
	struct inet_connection_sock inet_conn;
};
struct timer_list {
	unsigned long expires;
};
struct inet_timewait_sock {
	unsigned char tw_substate;
	struct timer_list tw_timer;
	struct inet_bind_bucket *tw_tb;
};
struct tcp_timewait_sock {
	struct inet_timewait_sock tw_sk;
	int tw_ts_recent_stamp;
};
struct bpf_iter_meta {
	struct seq_file *seq;
	__u64 session_id;
};
struct bpf_iter__tcp {
	struct bpf_iter_meta *meta;
	struct sock_common *sk_common;
};
#pragma clang attribute pop

#define AF_INET 2
#define SOCK_BINDPORT_LOCK 8

// iterator.go decodes these.
enum { IPV4 = 1, IPV6_ONLY = 2, ON_DEVICE = 4, TOUCHED_BY_BIND = 8, HAD_TIMESTAMPS = 16, ASKED_FOR_PORT = 32, REUSES_ADDRESS = 64 };

struct row {
	__u32 source[4], destination[4];
	__u16 source_port, destination_port;
	__u8 state, flags, retransmits, unused;
	__s32 jiffies_left;
	__u32 queue, backlog;
};

// The test by which __inet_hash_connect passes over a port.
static __always_inline __u8 touched_by_bind(struct inet_bind_bucket *bucket)
{
	return bucket && (bucket->fastreuse >= 0 || bucket->fastreuseport >= 0) ? TOUCHED_BY_BIND : 0;
}

// For each port: the walk that last read its bucket, shifted left, and what that bucket said. Reading
// a socket's bucket costs two cache misses, and all the sockets on a port have the same one.
static __u32 buckets_read[1 << 16];

static __always_inline __u8 port_touched_by_bind(struct sock_common *common, struct tcp_sock *tcp, __u32 walk)
{
	// A VRF has buckets of its own.
	if (common->skc_bound_dev_if)
		return touched_by_bind(tcp->inet_conn.icsk_bind_hash);
	__u32 port = common->skc_num;
	barrier_var(port);
	__u32 *known = &buckets_read[port & 0xffff], stamp = (walk + 1) << 1;
	if ((*known & ~1) != stamp)
		*known = stamp | !!touched_by_bind(tcp->inet_conn.icsk_bind_hash);
	return *known & 1 ? TOUCHED_BY_BIND : 0;
}

static __always_inline void read_addresses(struct row *row, struct sock_common *common)
{
	row->source_port = common->skc_num;
	row->destination_port = bpf_ntohs(common->skc_dport);
	if (common->skc_family == AF_INET) {
		row->flags |= IPV4;
		row->source[0] = common->skc_rcv_saddr;
		row->destination[0] = common->skc_daddr;
	} else if (bpf_core_field_exists(common->skc_v6_daddr)) {
		BPF_CORE_READ_INTO(&row->source, common, skc_v6_rcv_saddr.in6_u.u6_addr32);
		BPF_CORE_READ_INTO(&row->destination, common, skc_v6_daddr.in6_u.u6_addr32);
		if (BPF_CORE_READ_BITFIELD_PROBED(common, skc_ipv6only))
			row->flags |= IPV6_ONLY;
	}
}

static __always_inline void read_full_socket(struct row *row, struct sock_common *common, struct tcp_sock *tcp, __u32 walk)
{
	struct sock *sk = &tcp->inet_conn.icsk_inet.sk;

	row->state = common->skc_state;
	row->flags |= port_touched_by_bind(common, tcp, walk);
	// An accepted socket keeps a copy of its listener's backlog.
	if (row->flags & TOUCHED_BY_BIND)
		row->backlog = sk->sk_max_ack_backlog;
	if (row->state == BPF_TCP_SYN_SENT)
		row->retransmits = tcp->inet_conn.icsk_retransmits;
	if (row->state != BPF_TCP_LISTEN)
		return;
	row->queue = sk->sk_ack_backlog;
	if (BPF_CORE_READ_BITFIELD_PROBED(sk, sk_userlocks) & SOCK_BINDPORT_LOCK)
		row->flags |= ASKED_FOR_PORT;
}

SEC("iter/tcp")
int portgauge_tcp(struct bpf_iter__tcp *context)
{
	struct sock_common *common = context->sk_common;
	if (!common)
		return 0;

	struct row row = {};
	struct tcp_sock *tcp = bpf_skc_to_tcp_sock(common);
	if (tcp) {
		read_full_socket(&row, common, tcp, context->meta->session_id);
	} else {
		struct tcp_timewait_sock *waiting = bpf_skc_to_tcp_timewait_sock(common);
		if (!waiting)
			return 0; // half open: it has no port but its listener's
		row.state = waiting->tw_sk.tw_substate;
		row.flags = touched_by_bind(waiting->tw_sk.tw_tb) | (waiting->tw_ts_recent_stamp ? HAD_TIMESTAMPS : 0);
		if (BPF_CORE_READ_BITFIELD_PROBED(common, skc_reuse))
			row.flags |= REUSES_ADDRESS;
		row.jiffies_left = waiting->tw_sk.tw_timer.expires - bpf_jiffies64();
	}
	if (common->skc_bound_dev_if)
		row.flags |= ON_DEVICE;
	read_addresses(&row, common);
	bpf_seq_write(context->meta->seq, &row, sizeof row);
	return 0;
}

char LICENSE[] SEC("license") = "Dual MIT/GPL";
