#include "HeapProbe.h"

#include <stdlib.h>

static _Thread_local int64_t allocations;

int64_t heap_allocation_count(void) { return allocations; }

#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 33)
#include <malloc.h>

extern void *__libc_malloc(size_t size);

void *malloc(size_t size) {
  allocations++;
  return __libc_malloc(size);
}

bool heap_counts_allocations(void) { return true; }

int64_t heap_bytes_in_use(void) {
  struct mallinfo2 info = mallinfo2();
  return (int64_t)(info.uordblks + info.hblkhd);
}
#elif defined(__APPLE__)
#include <malloc/malloc.h>

bool heap_counts_allocations(void) { return false; }

int64_t heap_bytes_in_use(void) { return (int64_t)mstats().bytes_used; }
#else
bool heap_counts_allocations(void) { return false; }

int64_t heap_bytes_in_use(void) { return 0; }
#endif
