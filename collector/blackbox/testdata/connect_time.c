// Preloaded into a program, this adds up its calls of connect() and their CPU time, in the file that CONNECT_TIME names.
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static struct {
	int64_t calls, ns;
} *totals;

__attribute__((constructor)) static void map_totals(void)
{
	totals = mmap(0, sizeof *totals, PROT_READ | PROT_WRITE, MAP_SHARED, open(getenv("CONNECT_TIME"), O_RDWR), 0);
}

static int64_t cpu_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int connect(int fd, const struct sockaddr *address, socklen_t length)
{
	int64_t began = cpu_ns();
	int result = syscall(SYS_connect, fd, address, length);
	totals->ns += cpu_ns() - began;
	totals->calls++;
	return result;
}
